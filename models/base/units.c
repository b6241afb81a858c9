#include "models/base/units.h"

#include "models/base/arena.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_PART = 64, MOST_SPELLINGS = 3 };

typedef enum { PREFIXES_NONE, PREFIXES_BINARY, PREFIXES_LARGE, PREFIXES_SMALL } Prefixes;

/* `words` are separated by spaces, and are matched in any case. */
typedef struct {
    const char *words;
    double factor;
} UnitSpelling;

static const struct {
    const char *example;
    Prefixes prefixes;
    bool bare_prefix; /* 32K */
    UnitSpelling spellings[MOST_SPELLINGS];
} dimensions[DIMENSION_COUNT] = {
    [DIMENSION_NUMBER] = {"8", PREFIXES_NONE, false, {{"way ways -way core cores x", 1}}},
    [DIMENSION_BYTES] = {"32 KiB", PREFIXES_BINARY, true, {{"B byte bytes -byte", 1}}},
    [DIMENSION_BITS] = {"256 bit", PREFIXES_NONE, false, {{"bit bits -bit", 1}, {"B byte bytes", 8}}},
    [DIMENSION_BANDWIDTH] = {"200 GB/s",
                             PREFIXES_LARGE,
                             true,
                             {{"B/s Bps B/sec byte/s bytes/s byte/sec bytes/sec", 1}, {"bit/s bits/s", 0.125}}},
    [DIMENSION_OPERATION_RATE] = {"40 GFLOP/s",
                                  PREFIXES_LARGE,
                                  true,
                                  {{"FLOP/s FLOPS FLOPs/s FLOP/sec FLOPs/sec F/s F OP/s OPS OPs/s OP/sec OPs/sec", 1},
                                   {"MAC/s MACS MACs/s", 2}}},
    [DIMENSION_FREQUENCY] = {"2.4 GHz", PREFIXES_LARGE, true, {{"Hz", 1}}},
    [DIMENSION_SECONDS] = {"5 us", PREFIXES_SMALL, false, {{"s sec second seconds", 1}}},
    [DIMENSION_CYCLES] = {"4 cycles", PREFIXES_NONE, false, {{"cycle cycles cy", 1}}},
    [DIMENSION_WATTS] = {"280 W", PREFIXES_SMALL, false, {{"W watt watts", 1}, {"kW", 1000}}},
    [DIMENSION_JOULES] = {"0.9 pJ", PREFIXES_SMALL, false, {{"J J/op J/FLOP", 1}}},
    [DIMENSION_JOULES_PER_BYTE] = {"31 pJ/B", PREFIXES_SMALL, false, {{"J/B J/byte", 1}, {"J/bit", 8}}},
};

const char *units_example(Dimension dimension) { return dimensions[dimension].example; }

static bool is_one_of(const char *words, const char *unit) {
    size_t length = strlen(unit);
    while (*words) {
        size_t word = strcspn(words, " ");
        if (word == length && strncasecmp(words, unit, length) == 0)
            return true;
        words += word + (words[word] == ' ');
    }
    return false;
}

/* 0 if `unit` is not a spelling of the dimension. */
static double spelling_factor(Dimension dimension, const char *unit) {
    const UnitSpelling *spellings = dimensions[dimension].spellings;
    for (size_t k = 0; k < MOST_SPELLINGS && spellings[k].words; k++)
        if (is_one_of(spellings[k].words, unit))
            return spellings[k].factor;
    return 0;
}

/* Moves `unit` past its prefix. 0 if it has none. */
static double take_prefix(Prefixes prefixes, const char **unit) {
    static const struct {
        const char *text;
        double factor;
    } small[] = {{"m", 1e-3}, {"u", 1e-6}, {"µ", 1e-6}, {"μ", 1e-6}, {"n", 1e-9}, {"p", 1e-12}, {"f", 1e-15}};
    static const char large[] = "KMGTPE";
    for (size_t k = 0; prefixes == PREFIXES_SMALL && k < COUNT_OF(small); k++)
        if (strncmp(*unit, small[k].text, strlen(small[k].text)) == 0) {
            *unit += strlen(small[k].text);
            return small[k].factor;
        }
    const char *letter = strchr(large, toupper((unsigned char)**unit));
    if (prefixes == PREFIXES_NONE || prefixes == PREFIXES_SMALL || !letter || !*letter)
        return 0;
    bool binary = tolower((unsigned char)(*unit)[1]) == 'i';
    *unit += 1 + binary;
    return pow(binary || prefixes == PREFIXES_BINARY ? 1024 : 1000, (double)(letter - large + 1));
}

static double unit_factor(Dimension dimension, const char *unit) {
    double whole = *unit ? spelling_factor(dimension, unit) : 1;
    if (whole > 0)
        return whole;
    double prefix = take_prefix(dimensions[dimension].prefixes, &unit);
    return prefix * (*unit ? spelling_factor(dimension, unit) : dimensions[dimension].bare_prefix);
}

/* `Gb/s` is bits to some and bytes to others; `gb/s` is only ever carelessness. */
static bool may_mean_bits(Dimension dimension, const char *unit) {
    if ((dimension != DIMENSION_BYTES && dimension != DIMENSION_BANDWIDTH) || !isupper((unsigned char)unit[0]))
        return dimension == DIMENSION_BITS && strcmp(unit, "b") == 0;
    const char *rest = unit + 1 + (unit[1] == 'i');
    return rest[0] == 'b' && (!rest[1] || rest[1] == '/' || rest[1] == 'p');
}

/* The length of the decimal number at the start of `text`. Underscores may group its digits. */
static size_t number_length(const char *text) {
    static const char digits[] = "0123456789", grouped[] = "0123456789_";
    size_t at = text[0] == '+';
    if (!isdigit((unsigned char)text[at + (text[at] == '.')]))
        return 0;
    at += strspn(text + at, grouped);
    if (text[at] == '.')
        at += 1 + strspn(text + at + 1, grouped);
    if (text[at] != 'e' && text[at] != 'E')
        return at;
    size_t exponent = at + 1 + (text[at + 1] == '+' || text[at + 1] == '-');
    return isdigit((unsigned char)text[exponent]) ? exponent + strspn(text + exponent, digits) : at;
}

/* The bytes of the space at `text`, counting the no-break and thin ones that come with text copied from a page. */
static size_t space_length(const char *text) {
    static const char *const spaces[] = {" ", "\t", "\u00a0", "\u2009", "\u202f"};
    for (size_t k = 0; k < COUNT_OF(spaces); k++)
        if (strncmp(text, spaces[k], strlen(spaces[k])) == 0)
            return strlen(spaces[k]);
    return 0;
}

/* Copies `text` without its spaces. False if it is too long. */
static bool squeeze(const char *text, char out[static LONGEST_PART]) {
    size_t length = 0;
    while (*text && length + 1 < LONGEST_PART) {
        size_t space = space_length(text);
        if (space)
            text += space;
        else
            out[length++] = *text++;
    }
    out[length] = '\0';
    return !*text;
}

static double number_value(const char *text, size_t length) {
    char digits[LONGEST_PART];
    size_t kept = 0;
    for (size_t k = 0; k < length; k++)
        if (text[k] != '_')
            digits[kept++] = text[k];
    digits[kept] = '\0';
    return strtod(digits, NULL);
}

bool units_parse(const char *text, Dimension dimension, SourceLoc loc, double *value, Error *err) {
    while (space_length(text))
        text += space_length(text);
    const char *example = units_example(dimension);
    size_t length = number_length(text);
    char unit[LONGEST_PART];
    if (!length || length >= LONGEST_PART || !squeeze(text + length, unit)) {
        error_set(err, loc, "expected a %snumber, found `%.60s`", text[0] == '-' ? "positive " : "", text);
        return error_remedy(err, "write a value such as `%s`", example);
    }
    if (unit[0] == ',' || unit[0] == '.' || unit[0] == '\'' || isdigit((unsigned char)unit[0])) {
        error_set(err, loc, "the number in `%.60s` can be read in more than one way", text);
        return error_remedy(err, "use a point for decimals, and no separator for thousands");
    }
    if (may_mean_bits(dimension, unit)) {
        error_set(err, loc, "`%s` in `%.60s` may mean bits or bytes", unit, text);
        return error_remedy(err, "write `B` for bytes%s", dimension == DIMENSION_BYTES ? "" : ", or `bit` for bits");
    }
    double factor = unit_factor(dimension, unit);
    if (factor == 0) {
        error_set(err, loc, "`%s` is not a unit that fits here, in `%.60s`", unit, text);
        return error_remedy(err, "write a value such as `%s`", example);
    }
    *value = number_value(text, length) * factor;
    if (!isfinite(*value)) {
        error_set(err, loc, "`%.60s` is too large", text);
        return error_remedy(err, "write a value such as `%s`", example);
    }
    return true;
}
