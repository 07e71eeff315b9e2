#include "terminal.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static struct {
    double next_due;
    bool shown;
} progress;

static bool is_quiet;

__attribute__((format(printf, 1, 0))) static void print_message(const char *format, va_list args)
{
    char text[2048];
    char safe[sizeof text];
    vsnprintf(text, sizeof text, format, args);
    tt_printable(text, strlen(text), safe, sizeof safe);
    clear_progress();
    fprintf(stderr, "tracetab: %s\n", safe);
}

exit_status complain(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print_message(format, args);
    va_end(args);
    return EXIT_TROUBLE;
}

void advise(const char *format, ...)
{
    if (is_quiet)
        return;
    va_list args;
    va_start(args, format);
    print_message(format, args);
    va_end(args);
}

void set_quiet(bool quiet)
{
    is_quiet = quiet;
}

exit_status conclude(tt_status status, const tt_error *err)
{
    clear_progress();
    if (status == TT_OK || (status == TT_ERR_IO && err->system_error == EPIPE))
        return EXIT_OK;
    return complain("%s", err->message);
}

figure figure_of_count(uint64_t count)
{
    figure result;
    tt_format_count(count, result.text);
    return result;
}

figure figure_of_duration(double ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; unit + 1 < sizeof units / sizeof *units && fabs(ns) >= 999.5; unit++)
        ns /= 1000;
    const int decimals = unit == 0 || fabs(ns) >= 99.95 ? 0 : fabs(ns) >= 9.995 ? 1 : 2;
    figure result;
    snprintf(result.text, sizeof result.text, "%.*f %s", decimals, ns, units[unit]);
    return result;
}

figure figure_of_timestamp(int64_t ns)
{
    const lldiv_t parts = lldiv(ns, 1000000000);
    figure result;
    snprintf(result.text, sizeof result.text, "%s%lld.%06lld", ns < 0 ? "-" : "", llabs(parts.quot),
             llabs(parts.rem) / 1000);
    return result;
}

void print_padded(const char *text, size_t len, int width)
{
    char safe[4096];
    const int spare = abs(width) - (int)tt_printable(text, len, safe, sizeof safe);
    if (spare > 0 && width < 0)
        printf("%*s", spare, "");
    fputs(safe, stdout);
    if (spare > 0 && width > 0)
        printf("%*s", spare, "");
}

unsigned print_bar(double share, unsigned width)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const unsigned length = share > 0 ? (unsigned)ceil(fmin(share, 1) * width * 8) : 0;
    for (unsigned i = 0; i < length / 8; i++)
        fputs("█", stdout);
    fputs(eighths[length % 8], stdout);
    return (length + 7) / 8;
}

const char *style(text_style wanted)
{
    static const char *const codes[] = {
        [STYLE_PLAIN] = "\033[0m", [STYLE_BOLD] = "\033[1m", [STYLE_DIM] = "\033[2m",
        [STYLE_GOOD] = "\033[32m", [STYLE_BAD] = "\033[31m",
    };
    static int enabled = -1;
    if (enabled < 0) {
        const char *refused = getenv("NO_COLOR");
        const char *terminal = getenv("TERM");
        enabled = isatty(STDOUT_FILENO) && !(refused && *refused) &&
                  !(terminal && strcmp(terminal, "dumb") == 0);
    }
    return enabled ? codes[wanted] : "";
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void start_progress_clock(void)
{
    progress.next_due = isatty(STDERR_FILENO) ? seconds_now() + 1 : HUGE_VAL;
}

void show_progress(const char *step, uint64_t done, uint64_t total)
{
    const double now = seconds_now();
    if (is_quiet || now < progress.next_due)
        return;
    progress.next_due = now + 0.1;
    progress.shown = true;
    if (total)
        fprintf(stderr, "\r%s %.0f%%\033[K", step, 100.0 * (double)done / (double)total);
    else
        fprintf(stderr, "\r%s %s MB\033[K", step, figure_of_count(done / 1000000).text);
}

void clear_progress(void)
{
    if (progress.shown)
        fputs("\r\033[K", stderr);
    progress.shown = false;
}
