/* The HTML report and the SVG picture, as a browser shows them. */
#include "tests/support/browser.h"

#include <stdlib.h>
#include <string.h>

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
    assert_contains(browser_ask(browser, "$('.selected title').textContent"), "triad:2: 0.0625 FLOP/B, DRAM-bound");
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
    browser_click(browser, "$('#filter')");
    json_decref(browser_call(browser, "Input.insertText", json_pack("{ss}", "text", "f77:")));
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
        x[k] = strtod(browser_ask(browser, arena_printf(arena, middle, elements[k])), NULL);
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
        cmocka_unit_test(a_file_with_nothing_to_show_still_gives_a_page),
    };
    return cmocka_run_group_tests(tests, start, stop);
}
