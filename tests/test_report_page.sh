# Reports of several kinds draw in a browser, respond to the mouse, and raise no error.
set -euo pipefail

# Usage: expect_page "HEADINGS" ARGUMENTS...
expect_page() {
    local expected=$1 found
    shift
    tracetab report "$@" -o report.html 2>/dev/null
    {
        sed '/<title>/q' report.html
        echo "<script>$(cat "$TRACETAB_SOURCE/tests/report_page_checks.js")</script>"
        sed '1,/<title>/d' report.html
    } >checked.html
    # Chromium's sandbox refuses to run as root, as in a container.
    found=$(chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
        --user-data-dir="$PWD/profile" --window-size=1300,900 --dump-dom "file://$PWD/checked.html" \
        2>chromium.log | sed -n 's|^<title>\(.*\)</title>$|\1|p') || cat chromium.log
    if [[ $found != "$expected" ]]; then
        printf 'report %s\n  expected: %s\n  found:    %s\n' "$*" "$expected" "$found"
        exit 1
    fi
}

busy_trace() {
    local wait=$1 second
    for second in $(seq 10 99); do
        cat <<END
a-1 [000] .... $second.000000: sched_wakeup: comm=</script><xmp> pid=5 prio=120 target_cpu=000
a-1 [000] .... $second.$wait$second: sched_switch: prev_comm=a prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=</script><xmp> next_pid=5 next_prio=120
a-5 [000] .... $second.300000: cpu_frequency: state=${second}0000 cpu_id=0
a-5 [000] .... $second.400000: thermal_temperature: thermal_zone=<xmp> id=0 temp_prev=0 temp=${second}000
a-5 [000] .... $second.500000: sched_switch: prev_comm=b prev_pid=5 prev_prio=120 prev_state=S ==> next_comm=a next_pid=0 next_prio=120
a-0 [000] .... $second.600000: cpu_idle: state=1 cpu_id=0
a-0 [000] .... $second.900000: cpu_idle: state=4294967295 cpu_id=0
END
    done
}

busy_trace 0001 >good.txt
tracetab metrics good.txt >baseline.csv 2>/dev/null
busy_trace 0050 | sed -e '100i CPU:0 [LOST 9 EVENTS]' -e '200i <xmp>' >bad.txt
echo 'a-1 [000] .... 1.000000: my_event: a=1' >one.txt
echo '# tracer: nop' >none.txt

timeline='Timeline; Wakeup latency; CPU busy; CPU idle; Frequency; Temperature; Events per second'
expect_page "Compared with baseline.csv; $timeline; Waits for a CPU; Wakeup latency; What the trace lost; What the trace holds" \
    bad.txt --baseline baseline.csv
expect_page "$timeline; Waits for a CPU; Wakeup latency; What the trace holds" \
    good.txt --window 10.2:20 --normalize-time
expect_page "Timeline; Events per second; What the trace holds" testdata/captured/raw-syscalls.txt
expect_page "What the trace holds" one.txt
expect_page "What the trace holds" none.txt
