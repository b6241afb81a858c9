/* URIs, positions, and marks that follow their code. */
#include "analyzer/lsp/document/marks.h"
#include "analyzer/lsp/document/uri.h"
#include "models/base/random.h"
#include "models/base/text.h"
#include "tests/support/test.h"

#include <string.h>

static Lines lines_of(Arena *arena, const char *text) { return lines_new(arena, (Bytes){text, strlen(text)}); }

TEST(uris_are_percent_encoded) {
    Arena arena = {0};
    assert_string_equal(uri_to_path(&arena, "file:///a%20b/c%2B%2b/%C3%A9%25.c"), "/a b/c++/\xc3\xa9%.c");
    assert_string_equal(uri_to_path(&arena, "FILE://localhost/100%.c"), "/100%.c");
    assert_string_equal(uri_to_path(&arena, "file:/a.c"), "/a.c");
    assert_string_equal(uri_from_path(&arena, "/a b/#\xc3\xa9.c"), "file:///a%20b/%23%C3%A9.c");
    static const char *const foreign[] = {"file://host/a.c", "git:/a.c", "file:a.c", "file://", "file:///a%00.c", ""};
    for (size_t k = 0; k < COUNT_OF(foreign); k++)
        assert_null(uri_to_path(&arena, foreign[k]));
    arena_release(&arena);
}

static size_t offset_at(const Lines *lines, int line, int character) {
    json_t *position = json_pack("{s:i, s:i}", "line", line, "character", character);
    size_t offset = SIZE_MAX;
    lines_read_position(lines, position, &offset);
    json_decref(position);
    return offset;
}

/* U+00E9 is 2 bytes and 1 unit, U+20AC 3 and 1, U+1F600 4 and 2. */
TEST(positions_count_utf16_units) {
    static const struct {
        int line, character;
        size_t offset;
    } places[] = {{0, 0, 0},  {0, 1, 2},  {0, 2, 5},  {0, 4, 9}, {0, 5, 10},
                  {1, 0, 12}, {2, 0, 14}, {3, 0, 15}, {3, 1, 16}};
    Arena arena = {0};
    Lines lines = lines_of(&arena, "\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80x\r\ny\n\rz");
    for (size_t k = 0; k < COUNT_OF(places); k++) {
        assert_int_equal(offset_at(&lines, places[k].line, places[k].character), places[k].offset);
        json_t *position = lines_position(&lines, places[k].offset);
        assert_int_equal(json_integer_value(json_object_get(position, "line")), places[k].line);
        assert_int_equal(json_integer_value(json_object_get(position, "character")), places[k].character);
        json_decref(position);
    }
    assert_int_equal(offset_at(&lines, 0, 3), 5);
    assert_int_equal(offset_at(&lines, 0, 99), 10);
    assert_int_equal(offset_at(&lines, 99, 0), 16);
    assert_int_equal(offset_at(&lines, -1, 0), SIZE_MAX);
    arena_release(&arena);
}

/* False if the mark is gone. */
static bool follow(Arena *arena, const char *before, const char *after, Range *range) {
    Lines old = lines_of(arena, before), new = lines_of(arena, after);
    json_t *marks = json_pack("[{s:o}]", "range", mark_new_range(*range));
    marks_follow(marks, &old, &new);
    bool is_kept = json_array_size(marks);
    *range = mark_range(json_array_get(marks, 0));
    json_decref(marks);
    return is_kept;
}

/* The mark is on the last `for (i)` of `before`. `expected` is the rest of `after` from there, or NULL. */
static void assert_follows(const char *before, const char *after, const char *expected) {
    Arena arena = {0};
    size_t start = 0;
    for (const char *at = before; (at = strstr(at, "for (i)")); at++)
        start = (size_t)(at - before);
    Range range = {start, start + strlen("for (i)")};
    assert_int_equal(follow(&arena, before, after, &range), expected != NULL);
    if (expected) {
        assert_string_equal(after + range.start, expected);
        assert_int_equal(after[range.end - 1], ')');
    }
    arena_release(&arena);
}

TEST(marks_follow_their_code) {
    assert_follows("a\nfor (i)\nb\n", "a\nnew\nfor (i)\nb\n", "for (i)\nb\n");
    assert_follows("a\nfor (i)\nb\n", "a\nfor (j)\nfor (i)\nb\n", "for (i)\nb\n");
    assert_follows("a\nfor (i)\nb\n", "a\nfor (i)\n", "for (i)\n");
    assert_follows("a\nfor (i)\nb\n", "a\nfor (i + )\nb\n", "for (i + )\nb\n");
    assert_follows("a\nfor (i)\nb\n", "a\nfor (i) x\nb\n", "for (i) x\nb\n");
    assert_follows("a\nfor (i)\nb\nfor (i)\nc\n", "A\n\n  for (i)\nb\n  for (i)\nC\n", "for (i)\nC\n");
    assert_follows("a\nfor (i)\nb\n", "a\nb\n", NULL);
    assert_follows("a\nfor (i)\nb\n", "", NULL);
}

static const char *random_text(Arena *arena, Random *random) {
    Text text = {.arena = arena};
    for (int64_t count = random_between(random, 0, 12); count > 0; count--)
        text_append(&text, &"ab \n\r"[random_next(random) % 5], 1);
    return text_string(&text);
}

TEST(a_mark_never_leaves_the_text) {
    Random random = {7};
    for (int trial = 0; trial < 20000; trial++) {
        Arena arena = {0};
        const char *before = random_text(&arena, &random), *after = random_text(&arena, &random);
        Range range = {.start = (size_t)random_between(&random, 0, (int64_t)strlen(before))};
        range.end = (size_t)random_between(&random, (int64_t)range.start, (int64_t)strlen(before));
        if (follow(&arena, before, after, &range))
            assert_true(range.start <= range.end && range.end <= strlen(after));
        arena_release(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uris_are_percent_encoded),
        cmocka_unit_test(positions_count_utf16_units),
        cmocka_unit_test(marks_follow_their_code),
        cmocka_unit_test(a_mark_never_leaves_the_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
