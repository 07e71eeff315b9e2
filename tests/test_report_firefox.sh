# The report loads and draws in Firefox, and raises no error.
set -euo pipefail

tracetab report testdata/captured/board/good-1b.txt.xz -o report.html 2>/dev/null
{
    sed '/<title>/q' report.html
    cat <<'END'
<script>
addEventListener("error", (event) => dump(`found: ${event.message}\n`));
addEventListener("load", () => {
  document.querySelector("#waits tbody tr").click();
  const isDrawn = (canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.some((red, i) => i % 4 === 0 && data[i + 3] > 128 && Math.abs(red - data[i + 2]) > 40);
  };
  const drawn = [...document.querySelectorAll(".panel")]
    .filter((panel) => isDrawn(panel.querySelector("canvas")))
    .map((panel) => panel.querySelector("h3").textContent);
  dump(`found: ${drawn.filter((title) => /Wakeup|busy/.test(title))}; ${view.isWhole}\n`);
});
</script>
END
    sed '1,/<title>/d' report.html
} >checked.html

# The first lets dump() print. The rest keep Firefox off the network.
mkdir profile
cat >profile/user.js <<'END'
user_pref("browser.dom.window.dump.enabled", true);
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("app.normandy.enabled", false);
user_pref("dom.push.connection.enabled", false);
END
HOME=$PWD firefox-esr --headless --offline --no-remote --profile profile \
    --screenshot "$PWD/page.png" "file://$PWD/checked.html" >firefox.log 2>&1
if [[ $(grep '^found: ' firefox.log) != 'found: Wakeup latency,CPU busy; false' ]]; then
    cat firefox.log
    exit 1
fi
