/* Names change no choice: a renamed matrix product gets the same steps, findings and figures. */
#include "models/base/text.h"
#include "tests/support/run.h"

#include <ctype.h>
#include <string.h>

/* For i, j, k, a, b and c. The others reverse the alphabet, differ in length, and begin like tile loops. */
static const char *const namings[][6] = {
    {"i", "j", "k", "a", "b", "c"},
    {"z", "y", "x", "w", "v", "u"},
    {"the_row_of_the_left_matrix_and_of_the_result", "q", "inner", "left", "the_matrix_on_the_right", "p"},
    {"t", "t_tile", "t_tile_2", "tiles", "orders", "pads"},
};

static const char *const bodies[] = {
    "for (int i = 0; i < n; i++)\n for (int j = 0; j < n; j++)\n for (int k = 0; k < n; k++)\n"
    " c[i * n + j] += a[i * n + k] * b[k * n + j];",
    "for (int i = 0; i < n; i++)\n for (int k = 0; k < n; k++)\n for (int j = 0; j < n; j++)\n"
    " c[i * n + j] += a[i * n + k] * b[k * n + j];",
};

/* `text` with each word of `from` replaced by its counterpart. */
static const char *renamed(Arena *arena, const char *text, const char *const *from, const char *const *to) {
    Text result = {.arena = arena};
    while (*text) {
        size_t length = 0;
        while (isalnum((unsigned char)text[length]) || text[length] == '_')
            length++;
        const char *word = arena_strndup(arena, text, length ? length : 1);
        text += strlen(word);
        size_t k = 0;
        while (k < COUNT_OF(namings[0]) && !text_equal(word, from[k]))
            k++;
        text_printf(&result, "%s", k < COUNT_OF(namings[0]) ? to[k] : word);
    }
    return text_string(&result);
}

typedef struct {
    const char *command, *options;
    const char *list, *steps, *figure; /* the keys of what it chooses */
} Choice;

/* A line for each item of the list, in the usual names. */
static const char *choose(Scratch *scratch, const Choice *choice, const char *body, const char *const *names) {
    Arena *arena = &scratch->arena;
    const char *source =
        arena_printf(arena, "void f(int n, const double *a, const double *b, double *c) {\n%s\n}\n", body);
    scratch_write(scratch, "product.c", renamed(arena, source, namings[0], names));
    Run run = scratch_shell(scratch, "rafter %s product.c --format json %s", choice->command, choice->options);
    assert_status(run, 0);
    Text lines = {.arena = arena};
    size_t index;
    json_t *item;
    json_array_foreach (json_at(run.json, choice->list), index, item) {
        const char *steps = json_string_value(json_at(item, choice->steps));
        assert_non_null(steps);
        text_printf(&lines, "%s: %.17g\n", renamed(arena, steps, names, namings[0]),
                    json_number_value(json_at(item, choice->figure)));
    }
    return text_string(&lines);
}

static void assert_same_choice(Scratch *scratch, Choice choice, const char *body, const char *step) {
    const char *usual = choose(scratch, &choice, body, namings[0]);
    assert_contains(usual, step);
    for (size_t k = 1; k < COUNT_OF(namings); k++)
        assert_string_equal(choose(scratch, &choice, body, namings[k]), usual);
}

SCRATCH_TEST(tune_chooses_the_same) {
    Choice choice = {"tune", "--target epyc-7763 --set n=512", "variants", "with", "expected_seconds"};
    assert_same_choice(scratch, choice, bodies[0], "order ");
    choice.options = "--target h100-sxm --set n=4096";
    assert_same_choice(scratch, choice, bodies[0], "tile ");
}

SCRATCH_TEST(check_proposes_the_same) {
    Choice choice = {"check", "--target epyc-7763 --set n=4000", "findings", "with", "gain"};
    assert_same_choice(scratch, choice, bodies[0], "order ");
    assert_same_choice(scratch, choice, bodies[1], "tile ");
    choice.options = "--target h100-sxm --schedule written --set n=8000";
    assert_same_choice(scratch, choice, bodies[1], "tile ");
}

SCRATCH_TEST(the_best_schedule_is_the_same) {
    Choice choice = {"analyze", "--target epyc-7763 --schedule best --set n=2000", "functions", "scheduled_with",
                     "expected_seconds"};
    assert_same_choice(scratch, choice, bodies[0], "tile ");
    choice.options = "--target h100-sxm --set n=4096";
    assert_same_choice(scratch, choice, bodies[0], "tile ");
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_unit_test(tune_chooses_the_same),
                                       scratch_unit_test(check_proposes_the_same),
                                       scratch_unit_test(the_best_schedule_is_the_same)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
