#include "analyzer/patch/destination.h"

#include "analyzer/patch/usage.h"
#include "models/base/text.h"

typedef struct {
    Arena *arena;
    const char *variable;
    const char *text; /* of the outermost loop's body */
    WordList words, element;
} Accumulator;

static bool is_element(const Accumulator *sum, const WordList *words, size_t at) {
    return words_same(&sum->element, 0, words, at, sum->element.count);
}

static bool is_mention(const Accumulator *sum, size_t at) {
    return word_is(&sum->words, at, sum->variable) && word_is_variable(&sum->words, at);
}

/* `&sum`, or `double &other = sum`. */
static bool has_alias(const Accumulator *sum) {
    for (size_t at = 0; at < sum->words.count; at++)
        if (is_mention(sum, at) &&
            (word_is(&sum->words, at - 1, "&") ||
             (word_is_among(&sum->words, at - 1, " = ( { ") && word_is_among(&sum->words, at - 3, " & && "))))
            return true;
    return false;
}

/* After `c[i] = sum` the variable may be read but not changed, and after `c[i] = 2 * sum` not even read. A store that a
 * macro or a call hides cannot be judged. */
static bool ends_with_store(const Accumulator *sum) {
    const WordList *words = &sum->words;
    for (size_t at = 0; at < words->count; at++) {
        size_t value = at + sum->element.count + 1;
        if (!is_element(sum, words, at) || !word_is(words, value - 1, "="))
            continue;
        Usage rest = words_usage(sum->arena, sum->text + words->items[value - 1].range.end);
        if (strings_contain(&rest.changed, sum->variable))
            return false;
        if (is_mention(sum, value) && word_is(words, value + 1, ";"))
            return true;
        return (at == 0 || word_is_among(words, at - 1, " ; { } ")) &&
               !words_have(words, words_end_of_expression(words, value, words->count), words->count, sum->variable);
    }
    return false;
}

/* An integer and its element may differ in signedness, so only what gives the same bits either way is allowed. */
static bool ignores_sign(const Accumulator *sum) {
    const WordList *words = &sum->words;
    for (size_t at = 0; at < words->count; at++) {
        bool is_updated = word_is_among(words, at + 1, " = += -= *= &= |= ^= ++ -- ") ||
                          word_is_among(words, at - 1, " ++ -- ") || words_declarator(words, at - 1) == at;
        bool is_operand = is_mention(sum, at - 2) && word_is_among(words, at + 1, " + - * & | ^ ");
        bool is_stored = at > sum->element.count && is_element(sum, words, at - 1 - sum->element.count) &&
                         word_is(words, at + 1, ";");
        if (is_mention(sum, at) && !is_updated && !(word_is(words, at - 1, "=") && (is_operand || is_stored)))
            return false;
    }
    return true;
}

/* The first assignment to the variable overwrites the element, whose old value the head reads. So it must be a copy of
 * that value, or the head's last statement. */
static bool keeps_old_value(const Accumulator *sum, const Block *loops) {
    bool is_assigned = false, is_overwritten = false;
    for (size_t depth = 0; depth + 1 < loops->count; depth++)
        VEC_EACH (item, loops->items[depth]->body) {
            if (*item == loops->items[depth + 1])
                break;
            const char *text = statement_text(sum->arena, *item);
            WordList words = words_of_code(sum->arena, text);
            Usage usage = words_usage(sum->arena, text);
            size_t name = words_declarator(&words, 0), end = words_end_of_expression(&words, name, words.count);
            if (is_overwritten && words.count)
                return false;
            if (!strings_contain(&usage.changed, sum->variable) || end == name + 1)
                continue;
            if (!word_is(&words, name, sum->variable) || end + 1 != words.count)
                return false;
            bool is_copy = word_is(&words, name + 1, "=") && is_element(sum, &words, name + 2) &&
                           end == name + 2 + sum->element.count;
            is_overwritten = is_assigned || !is_copy;
            is_assigned = true;
        }
    return true;
}

bool destination_can_stand_in(Arena *arena, const Block *loops, const Expansion *expansion) {
    const char *text = block_text(arena, &loops->items[0]->body);
    Accumulator sum = {arena, expansion->variable, text, words_of_code(arena, text),
                       words_of_code(arena, expansion->element)};
    return !has_alias(&sum) && ends_with_store(&sum) &&
           (!precision_is_integer(expansion->precision) || ignores_sign(&sum)) &&
           (!expansion->is_read || keeps_old_value(&sum, loops));
}
