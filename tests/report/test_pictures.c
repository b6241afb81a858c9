/* The HTML report and the SVG picture, as a browser shows them. */
#include "tests/support/browser.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char kernels[] = "void triad(int n, double *a, const double *b, const double *c) {\n"
                              "    for (int i = 0; i < n * n; i++)\n"
                              "        a[i] = b[i] + 3 * c[i];\n"
                              "}\n"
                              "void power(int n, double *a) {\n"
                              "    for (int t = 0; t < 20; t++)\n"
                              "        for (int i = 0; i < n; i++)\n"
                              "            a[i] = a[i] * a[i] + 1;\n"
                              "}\n";

typedef struct {
    Browser browser;
    Scratch *scratch;
} Fixture;

#define PAGE_TEST(name)                                                                                                \
    static void name##_in(Scratch *scratch, Browser *browser);                                                         \
    static void name(void **state) {                                                                                   \
        Fixture *fixture = *state;                                                                                     \
        name##_in(fixture->scratch, &fixture->browser);                                                                \
        assert_quiet_and_offline(&fixture->browser);                                                                   \
    }                                                                                                                  \
    static void name##_in(Scratch *scratch, Browser *browser)

#define assert_page(expression, expected) assert_string_equal(browser_ask(browser, expression), expected)

/* The page itself is the only thing asked for. */
static void assert_quiet_and_offline(Browser *browser) {
    browser_ask(browser, "0");
    assert_string_equal(strings_join(&browser->arena, &browser->complaints, "\n"), "");
    assert_int_equal(browser->requests.count, 1);
}

static void show(Scratch *scratch, Browser *browser, const char *file, const char *arguments) {
    Run run = scratch_shell(scratch, "rafter %s -o %s", arguments, file);
    assert_status(run, 0);
    browser_open(browser, scratch_path(scratch, file));
}

static double number_of(Browser *browser, const char *expression) {
    return strtod(browser_ask(browser, expression), NULL);
}

static const char *point_of(Browser *browser, const char *label) {
    return arena_printf(
        &browser->arena,
        "$$('[data-entry]').findLast(group => group.textContent.startsWith('%s')).querySelector('.symbol, .cell')",
        label);
}

/* Turned labels are left out, since their boxes are larger than they are. */
static const char collisions[] =
    "$$('svg text:not([transform])').flatMap((a, k, all) => all.slice(0, k).filter(b => {"
    "  const p = a.getBoundingClientRect(), q = b.getBoundingClientRect();"
    "  return p.left < q.right && q.left < p.right && p.top + 1 < q.bottom && q.top + 1 < p.bottom;"
    "}).map(b => a.textContent + ' on ' + b.textContent))";

PAGE_TEST(a_click_on_a_point_selects_its_loop_everywhere) {
    show(scratch, browser, "click.html", "kernels.c --set n=1000 --target toy.yaml");
    assert_page("$('#details h2').textContent", "triad:2");
    browser_click(browser, point_of(browser, "power:6"));
    assert_page("$('#details h2').textContent", "power:6");
    assert_page("$$('[aria-selected=true]').map(row => row.cells[0].textContent)", "t, line 6");
    assert_page("$$('.line.chosen').map(line => line.dataset.line)", "6,7,8");
    assert_contains(browser_ask(browser, "$('#details').innerText"), "40000 FLOPs = 2 x 20000 fma");
    assert_contains(browser_ask(browser, "$('#details').innerText"), "a\t7.81 KiB\tread\t156 KiB\t7.81 KiB\t7.81 KiB");

    browser_click(browser, "$('.line[data-line=\"2\"] button')");
    assert_contains(browser_ask(browser, "$('.selected title').textContent"),
                    "triad:2: 0.0625 FLOP/B at DRAM, DRAM-bound");
    browser_click(browser, "$$('tbody tr').at(-1)");
    assert_page("$('#details h2').textContent", "power:7");
    assert_contains(browser_ask(browser, "$('.selected title').textContent"), "power:6");
}

PAGE_TEST(the_keyboard_reaches_everything) {
    show(scratch, browser, "keys.html", "kernels.c --set n=1000 --target toy.yaml");
    browser_press(browser, "Tab");
    browser_press(browser, "Tab");
    const char *light = browser_ask(browser, "getComputedStyle($('svg rect')).fill");
    browser_press(browser, "Enter");
    assert_string_not_equal(browser_ask(browser, "getComputedStyle($('svg rect')).fill"), light);
    browser_press(browser, "Tab");
    browser_press(browser, "ArrowDown");
    assert_page("$('#details h2').textContent", "power:6");
    for (int stops = 0; stops < 30 && !text_equal(browser_ask(browser, "document.activeElement.tagName"), "TR");
         stops++)
        browser_press(browser, "Tab");
    browser_press(browser, "ArrowDown");
    assert_page("document.activeElement.cells[0].textContent", "i, line 7");
    assert_page("$('#details h2').textContent", "power:7");
}

PAGE_TEST(the_theme_follows_the_system) {
    json_decref(browser_call(browser, "Emulation.setEmulatedMedia",
                             json_pack("{s[{ss ss}]}", "features", "name", "prefers-color-scheme", "value", "dark")));
    show(scratch, browser, "dark.html", "kernels.c --target toy.yaml");
    assert_page("document.documentElement.dataset.theme", "dark");
}

PAGE_TEST(two_thousand_loops_can_be_sorted_filtered_and_walked) {
    Text source = {.arena = &scratch->arena};
    for (int k = 1; k <= 1000; k++)
        text_printf(&source,
                    "void f%d(float *a) {\nfor (int t = 0; t < %d; t++)\nfor (int i = 0; i < 16; i++) a[i] *= 3; }\n",
                    k, k + 1);
    scratch_write(scratch, "many.c", text_string(&source));
    show(scratch, browser, "many.html", "many.c --target toy.yaml");
    assert_page("$$('#loops tbody tr:not(.whole)').length", "2000");
    browser_click(browser, "$$('#loops th').find(heading => heading.textContent == 'FLOPs')");
    assert_page("$('#loops tbody td').textContent", "f1000");
    browser_type(browser, "$('#filter')", "f77:");
    assert_page("$('#count').textContent", "2 of 3000");
    browser_click(browser, "$('#loops tbody td')");
    browser_press(browser, "End");
    assert_page("$$('.line.chosen').map(line => line.dataset.line)", "231");
    assert_page(collisions, "");
}

static const char hostile_run[] = "'<i>&{{data}}.c' --target toy.yaml --import names.csv";

static void write_hostile_files(Scratch *scratch) {
    scratch_write(scratch, "<i>&{{data}}.c",
                  "/* </script><script>console.log(1)</script><!-- <script> \xe9\x01 */\n"
                  "void f(int n, float *a) { for (int i = 0; i < n; i++) a[i] *= 3; }\n");
    scratch_write(scratch, "names.csv", "name,flops,bytes,seconds\n=1+1</title></svg><img src=x>\x01\xff,1e9,1e9,1\n");
}

PAGE_TEST(hostile_names_stay_text_in_html) {
    write_hostile_files(scratch);
    show(scratch, browser, "hostile.html", hostile_run);
    assert_contains(browser_ask(browser, "$('.line').textContent"), "/* </script><script>console.log(1)</script><!--");
    assert_page("$('#file').value", "<i>&{{data}}.c");
    assert_contains(browser_ask(browser, "$('.measured title').textContent"), "=1+1</title></svg><img src=x>");
    assert_page("[$$('script').length, $$('img, i').length]", "2,0");
}

PAGE_TEST(hostile_names_stay_text_in_svg) {
    write_hostile_files(scratch);
    show(scratch, browser, "hostile.svg", hostile_run);
    assert_page("$$('parsererror, img, script').length", "0");
    assert_contains(browser_ask(browser, "$$('text').map(text => text.textContent)"), "=1+1</title></svg><img src=x>");
}

/* The triad does 1/16 FLOP/B at 20 GB/s, as does the imported point, so their places must be the same. */
PAGE_TEST(points_lie_where_their_figures_say) {
    scratch_write(scratch, "same.csv", "name,flops,bytes,seconds\nsame,2e6,32e6,0.0016\ntenfold,2e7,32e6,0.0016\n");
    show(scratch, browser, "places.svg", "kernels.c --function triad --set n=1000 --target toy.yaml --import same.csv");
    const char *middle = "(box => box.x + box.width / 2)(%s.getBBox())";
    Arena *arena = &scratch->arena;
    const char *elements[] = {point_of(browser, "triad:2"), "$$('.measured .symbol')[0]", "$$('.measured .symbol')[1]",
                              "$$('text').find(text => text.textContent == '0.1')",
                              "$$('text').find(text => text.textContent == '1')"};
    double x[COUNT_OF(elements)];
    for (size_t k = 0; k < COUNT_OF(elements); k++)
        x[k] = number_of(browser, arena_printf(arena, middle, elements[k]));
    assert_near(x[0], x[1], 0.005);
    assert_near(x[2] - x[1], x[4] - x[3], 0.02);
    assert_near(x[3] - x[0], 0.20412 * (x[4] - x[3]), 0.05); /* log10(0.1 / 0.0625) */
    const char *texts = browser_ask(browser, "$$('text').map(text => text.textContent)");
    const char *const wanted[] = {"L1 200 GB/s", "L2 100 GB/s", "DRAM 20.0 GB/s", "fp64 vector 40.0 GFLOP/s",
                                  "ridge 2",     "triad:2"};
    for (size_t k = 0; k < COUNT_OF(wanted); k++)
        assert_contains(texts, wanted[k]);
}

PAGE_TEST(overlaid_targets_keep_their_labels_apart) {
    show(scratch, browser, "targets.svg",
         "compare examples/matmul.c --set n=512 --schedule written --target epyc-7763 --target a100-sxm --target "
         "h100-sxm "
         "--with 'type fp32' --energy");
    assert_page(collisions, "");
    const char *texts = browser_ask(browser, "$$('text').map(text => text.textContent)");
    assert_contains(texts, "from the original");
    assert_contains(texts, "Efficiency (FLOP/J)");
    assert_page("new Set($$('[data-entry]').map(group => group.dataset.entry)).size", "6");
}

PAGE_TEST(each_region_of_memory_has_its_own_roof) {
    scratch_write(scratch, "k.c", "void f(float *a) { for (int i = 0; i < 1024; i++) a[i] *= 2; }\n");
    scratch_write(
        scratch, "two.yaml",
        "schema: 1\nname: two\nkind: microcontroller\ncores: 1\ncompute: {fp32: 80 GFLOP/s}\n"
        "memory: [{name: SRAM, bandwidth: 20 GB/s}]\n"
        "regions: [{name: slow, size: 1 MiB, bandwidth: 1 GB/s}, {name: fast, size: 1 MiB, bandwidth: 4 GB/s}]\n");
    show(scratch, browser, "two.svg", "compare k.c --target two.yaml --with 'place a=slow' --with 'place a=fast'");
    const char *texts = browser_ask(browser, "$$('text').map(text => text.textContent)");
    assert_contains(texts, "slow 1.00 GB/s");
    assert_contains(texts, "fast 4.00 GB/s");
}

PAGE_TEST(an_assumed_gather_shows_its_range) {
    show(scratch, browser, "range.svg", "examples/irregular.c --function csr_matvec --target toy.yaml");
    assert_contains(browser_ask(browser, "$$('text').map(text => text.textContent)"), "range of assumptions");
}

PAGE_TEST(a_tile_sweep_has_a_heat_map_and_a_curve) {
    show(scratch, browser, "tiles.html",
         "compare examples/matmul.c --set n=256 --target toy.yaml --with 'tile i=A,j=B' --sweep A=8,16 --sweep "
         "B=8,16,32");
    assert_page("$$('.heat-map .cell').length", "6");
    browser_click(
        browser,
        "$$('.heat-map [data-entry]').find(cell => cell.textContent.startsWith('tile i=16,j=8')).lastElementChild");
    assert_page("$('[aria-selected=true] td').textContent", "tile i=16,j=8");
    assert_contains(browser_ask(browser, "$('.curve').textContent"), "original");
    assert_page(collisions, "");
}

PAGE_TEST(a_size_sweep_has_a_line_for_each_variant) {
    show(scratch, browser, "sizes.html",
         "compare examples/matmul.c --target toy.yaml --with 'order i,k,j' --sweep n=32..128");
    assert_page("$$('.lines').map(chart => chart.querySelectorAll('[data-entry]').length)", "6,6");
    assert_contains(browser_ask(browser, "$('.lines').textContent"), "order i,k,j");
}

PAGE_TEST(a_search_has_a_page_too) {
    show(scratch, browser, "tune.html", "tune kernels.c --function power --set n=1e6 --target toy.yaml");
    assert_contains(browser_ask(browser, "$('#loops tbody').innerText"), "original");
    assert_page("$$('.curve').length", "1");
}

PAGE_TEST(a_file_with_nothing_to_show_still_gives_a_page) {
    scratch_write(scratch, "none.c", "int none;\n");
    show(scratch, browser, "none.html", "none.c --target toy.yaml --energy");
    assert_page("$('h1').textContent", "No loops");
}

/* `columns` takes most of the time. Each of k1, k2, k4 ... k2048 is the same loop, and so are the eight in `ragged`.
 * Each of the 100 passes of `cached` reads 256 KiB from L2 for 32,768 FLOPs, and DRAM supplies that once. */
static void show_program(Scratch *scratch, Browser *browser, const char *file, const char *arguments) {
    Text source = {.arena = &scratch->arena}, calls = {.arena = &scratch->arena};
    text_printf(&source, "#include <stdlib.h>\n"
                         "void columns(int n, double *a) {\n"
                         "    for (int j = 0; j < n; j++)\n"
                         "        for (int i = 0; i < n; i++) a[i * n + j] *= 3;\n"
                         "}\n"
                         "void triad(int n, double *a, const double *b, const double *c) {\n"
                         "    for (int i = 0; i < n * n; i++) a[i] = b[i] + 3 * c[i];\n"
                         "}\n"
                         "void again(int n, double *a, double *b, double *c) { triad(n, a, b, c); }\n"
                         "int cached(const double *t) {\n"
                         "    int found = 0;\n"
                         "    for (int pass = 0; pass < 100; pass++)\n"
                         "        for (int i = 0; i < 32768; i++) found |= t[i] * 3 > pass;\n"
                         "    return found;\n"
                         "}\n"
                         "void ragged(const int *count, float *f) {\n");
    for (int k = 0; k < 8; k++)
        text_printf(&source, "    for (int i = 0; i < count[%d + (int)f[0]]; i++) f[i] += 1;\n", k);
    text_printf(&source, "}\n");
    for (int k = 1; k <= 2048; k *= 2) {
        text_printf(&source, "void k%d(int n, double *a) { for (int i = 0; i < n * n; i++) a[i] *= 3; }\n", k);
        text_printf(&calls, "k%d(n, a); ", k);
    }
    text_printf(&source,
                "int main(int argc, char **argv) {\n"
                "    int n = atoi(argv[1]);\n"
                "    double *a = malloc(8L * n * n), *b = malloc(8L * n * n), *c = malloc(8L * n * n);\n"
                "    for (int t = 0; t < 20; t++) columns(n, a);\n"
                "    triad(n, a, b, c); again(n, a, b, c); %s\n"
                "    ragged(malloc(4096), malloc(4096));\n"
                "    return cached(malloc(1 << 18));\n"
                "}\n",
                text_string(&calls));
    scratch_write(scratch, "program.c", text_string(&source));
    show(scratch, browser, file, arena_printf(&scratch->arena, "program.c --target toy.yaml %s", arguments));
}

static const char names[] = "$$('#loops tbody tr').map(row => row.cells[0].textContent)";
static const char points_shown[] = "$$('.roofline [role=button]:not([display])').length";

static void press_button(Browser *browser, const char *text) {
    browser_click(browser,
                  arena_printf(&browser->arena, "$$('button').find(button => button.textContent == '%s')", text));
}

PAGE_TEST(a_program_opens_with_its_profile) {
    show_program(scratch, browser, "assumed.html", "");
    assert_contains(browser_ask(browser, "$('.notice code').textContent"), "--set n=");
    assert_quiet_and_offline(browser);
    show_program(scratch, browser, "profile.html", "--set n=20000");
    assert_page("$$('#loops th').map(heading => heading.textContent)", "Nest,Share,Self,Held by,Remedy,Called from");
    assert_page("$$('#loops tbody tr').length", "23");
    assert_page("$('#details h2').textContent", "columns:3");
    assert_contains(browser_ask(browser, "$('#loops tbody tr').cells[4].textContent"), "\u00d7: order i");
    assert_contains(browser_ask(browser, "$('#details h3').textContent"), "Remedy");
    browser_click(browser, "$$('#loops tbody tr')[1]");
    assert_page("[0, 5].map(column => $('[aria-selected=true]').cells[column].textContent)", "triad:7,main, again");

    browser_click(browser, "$('#every-loop input')");
    assert_page("$('[aria-selected=true] td').textContent.startsWith('i, line 7')", "true");
    browser_type(browser, "$('#filter')", "i, line 13");
    assert_page("[...new Set($$('#loops tbody td:first-child').map(name => name.textContent))]", "cached:13");
    browser_click(browser, "$('#loops tbody td')");
    assert_contains(browser_ask(browser, "$('#details').innerText"),
                    "A footprint is that of one run; the traffic is that of all 100.");
    browser_type(browser, "$('#filter')", "~");
    assert_contains(browser_ask(browser, names), "ragged:17");
    browser_click(browser, "$$('#loops tbody td').find(name => name.textContent == 'main')");
    assert_page("$('#details .scroller').innerText.split('\\n').filter(Boolean).slice(0, 2).join().includes('trips@')",
                "false");
    assert_page("$$('#details h3').at(-1).textContent", "Sizes");

    browser_click(browser, "$('#every-loop input')");
    browser_type(browser, "$('#filter')", "k");
    press_button(browser, "Nest");
    assert_contains(browser_ask(browser, names), "k1:26,k2:27,k4:28,k8:29,k16:30,k32:31,k64:32,k128:33,");
}

PAGE_TEST(every_point_of_a_program_can_be_chosen) {
    show_program(scratch, browser, "points.html", "--set n=2000");
    const char *const costliest[] = {"triad:7", "columns:3", "cached:12"};
    for (size_t k = 0; k < COUNT_OF(costliest); k++) {
        browser_click(browser, point_of(browser, costliest[k]));
        assert_page("$('#details h2').textContent", costliest[k]);
    }
    const char *tooltips = browser_ask(browser, "$$('.selected title').map(title => title.textContent)");
    assert_contains(browser_ask(browser, "$('.selected[role=button] > title').textContent"), "0.125 FLOP/B at L2,");
    assert_contains(tooltips, "12.5 FLOP/B at DRAM");
    browser_click(browser, point_of(browser, "k512:"));
    if (!text_equal(browser_ask(browser, "$('#details h2').textContent"), "k512:35"))
        press_button(browser, "k512:35");
    assert_page("$('#details h2').textContent", "k512:35");

    const char *first = point_of(browser, "columns:3"), *second = point_of(browser, "triad:7");
    const char *shapes =
        arena_printf(&scratch->arena, "[%s, %s].map(point => point.getBoundingClientRect())", first, second);
    const char *apart = arena_printf(&scratch->arena, "(([a, b]) => b.left + b.right - a.left - a.right)(%s)", shapes);
    const char *width = arena_printf(&scratch->arena, "%s[0].width", shapes),
               *left = arena_printf(&scratch->arena, "%s[1].left", shapes);
    assert_page(arena_printf(&scratch->arena, "(([a, b]) => a.width > b.width)(%s)", shapes), "true");
    browser_click(browser, second);
    double whole_apart = number_of(browser, apart), whole_width = number_of(browser, width);
    press_button(browser, "Zoom in");
    browser_press(browser, "+");
    assert_near(number_of(browser, apart), 4 * whole_apart, 0.02);
    assert_near(number_of(browser, width), whole_width, 0.02);
    double before = number_of(browser, left);
    browser_drag(browser, second, 50, 0);
    assert_near(number_of(browser, left) - before, 50, 0.05);
    browser_press(browser, "0");
    assert_near(number_of(browser, apart), whole_apart, 0.02);

    assert_page(points_shown, "23");
    browser_ask(browser, "$('.roofline select').focus()");
    browser_press(browser, "End");
    assert_page(points_shown, "5");
    browser_type(browser, "$('#filter')", "columns");
    assert_page(points_shown, "2"); /* and the selected one */
    assert_page("$$('.roofline > svg > g:last-of-type text').map(name => name.textContent)", "columns:3,triad:7");
}

/* Asks until the page, which is changing by itself, gives `expected`. */
static void await_page(Browser *browser, const char *expression, const char *expected) {
    for (int tries = 0; tries < 2000 && !text_equal(browser_ask(browser, expression), expected); tries++)
        usleep(10000);
    assert_page(expression, expected);
}

PAGE_TEST(a_view_can_be_linked_saved_and_printed) {
    show_program(scratch, browser, "kept.html", "--set n=2000");
    browser_click(browser, point_of(browser, "cached:12"));
    browser_click(browser, "$$('#loops tbody tr')[1]");
    browser_type(browser, "$('#filter')", "DRAM");
    const char *filtered = browser_ask(browser, names), *link = browser_ask(browser, "location.hash");
    assert_quiet_and_offline(browser);
    browser_reload(browser);
    assert_page("$('#details h2').textContent", "triad:7");
    assert_page(names, filtered);
    browser_ask(browser, "history.back()");
    await_page(browser, "$('#details h2').textContent", "cached:12");
    assert_page("$('#filter').value", "");

    json_decref(browser_call(browser, "Emulation.setEmulatedMedia", json_pack("{ss}", "media", "print")));
    browser_resize(browser, 720, 1000);
    assert_page("$$('.card, .scroller, td').filter(box => box.scrollHeight > box.clientHeight + 1 || "
                "box.scrollWidth > box.clientWidth + 1).length",
                "0");
    json_decref(browser_call(browser, "Emulation.setEmulatedMedia", json_pack("{ss}", "media", "")));
    browser_resize(browser, 0, 0);

    Run copied = scratch_shell(scratch, "cp kept.html shared.html");
    assert_status(copied, 0);
    browser_open(browser, arena_printf(&scratch->arena, "%s%s", scratch_path(scratch, "shared.html"), link));
    assert_page("$('[aria-selected=true] td').textContent", "triad:7");
    json_decref(browser_call(browser, "Page.setDownloadBehavior",
                             json_pack("{ss ss}", "behavior", "allow", "downloadPath", scratch->folder)));
    press_button(browser, "Save as SVG");
    const char *saved = scratch_path(scratch, "roofline.svg");
    for (int tries = 0; tries < 2000 && access(saved, R_OK) != 0; tries++)
        usleep(10000);
    assert_string_equal(strings_join(&browser->arena, &browser->complaints, "\n"), "");
    browser_open(browser, saved);
    const char *titles = browser_ask(browser, "$$('svg title').map(title => title.textContent)");
    assert_contains(titles, "triad:7");
    assert_null(strstr(titles, "cached:12"));
}

PAGE_TEST(the_keys_keep_the_selection_in_view_in_a_small_window) {
    static const char name_is_seen[] = "[$('[aria-selected=true] td'), $('#loops th')].every(cell => (box => "
                                       "cell.contains(document.elementFromPoint(box.left + 8, box.top + box.height / "
                                       "2)))(cell.getBoundingClientRect()))";
    static const int windows[][2] = {{1366, 657}, {640, 360}};
    for (size_t k = 0; k < COUNT_OF(windows); k++) {
        browser_resize(browser, windows[k][0], windows[k][1]);
        if (k == 0)
            show(scratch, browser, "small.html",
                 "examples/matmul.c examples/stencil.c examples/irregular.c --target epyc-7763");
        else
            show_program(scratch, browser, "smaller.html", "");
        for (int stops = 0; stops < 40 && !text_equal(browser_ask(browser, "document.activeElement.tagName"), "TR");
             stops++)
            browser_press(browser, "Tab");
        for (int row = 0; row < 14; row++) {
            browser_ask(browser, "$('#details .scroller').scrollTop = 100");
            browser_press(browser, row < 13 ? "ArrowDown" : "End");
            assert_page(name_is_seen, "true");
            assert_page("$('#details .scroller').scrollTop", "0");
        }
    }
    browser_resize(browser, 0, 0);
}

PAGE_TEST(a_speed_up_across_targets_says_how_each_runs) {
    show(scratch, browser, "unlike.html",
         "compare examples/matmul.c --target epyc-7763 --target h100-sxm --sweep n=64,128");
    const char *notice = browser_ask(browser, "$('.notice').textContent");
    assert_contains(notice, "On epyc-7763, loops run as written");
    assert_contains(notice, "On epyc-7763, only some of the cores run");
    Run alike = scratch_shell(scratch, "rafter compare examples/matmul.c --target epyc-7763 --target h100-sxm "
                                       "--set n=1024 --schedule best --threads all");
    assert_status(alike, 0);
    assert_null(strstr(alike.out, "do not run alike"));
}

static int start(void **state) {
    Fixture *fixture = *state = test_calloc(1, sizeof *fixture);
    if (scratch_setup((void **)&fixture->scratch) != 0)
        return -1;
    scratch_write(fixture->scratch, "kernels.c", kernels);
    browser_start(&fixture->browser);
    return 0;
}

static int stop(void **state) {
    Fixture *fixture = *state;
    browser_stop(&fixture->browser);
    scratch_teardown((void **)&fixture->scratch);
    test_free(fixture);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_click_on_a_point_selects_its_loop_everywhere),
        cmocka_unit_test(the_keyboard_reaches_everything),
        cmocka_unit_test(the_theme_follows_the_system),
        cmocka_unit_test(two_thousand_loops_can_be_sorted_filtered_and_walked),
        cmocka_unit_test(hostile_names_stay_text_in_html),
        cmocka_unit_test(hostile_names_stay_text_in_svg),
        cmocka_unit_test(points_lie_where_their_figures_say),
        cmocka_unit_test(overlaid_targets_keep_their_labels_apart),
        cmocka_unit_test(each_region_of_memory_has_its_own_roof),
        cmocka_unit_test(an_assumed_gather_shows_its_range),
        cmocka_unit_test(a_tile_sweep_has_a_heat_map_and_a_curve),
        cmocka_unit_test(a_size_sweep_has_a_line_for_each_variant),
        cmocka_unit_test(a_search_has_a_page_too),
        cmocka_unit_test(a_program_opens_with_its_profile),
        cmocka_unit_test(every_point_of_a_program_can_be_chosen),
        cmocka_unit_test(a_view_can_be_linked_saved_and_printed),
        cmocka_unit_test(the_keys_keep_the_selection_in_view_in_a_small_window),
        cmocka_unit_test(a_speed_up_across_targets_says_how_each_runs),
        cmocka_unit_test(a_file_with_nothing_to_show_still_gives_a_page),
    };
    return cmocka_run_group_tests(tests, start, stop);
}
