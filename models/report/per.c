#include "models/report/per.h"

#include "models/base/text.h"
#include "models/report/figures.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_EXPRESSION = 256 };

typedef struct {
    const char *at;
    const FunctionReport *function;
} UnitReader;

static bool take(UnitReader *reader, char symbol) {
    reader->at += strspn(reader->at, " ");
    bool found = *reader->at == symbol;
    reader->at += found;
    return found;
}

/* Names such as `m->rows` and `v.size()` hold operators, so the longest name that fits is taken. */
static double read_size(UnitReader *reader) {
    double value = NAN;
    size_t longest = 0;
    VEC_EACH (size, reader->function->sizes)
        if (strlen(size->name) > longest &&
            (reader->function->nest->language == LANGUAGE_FORTRAN ? strncasecmp : strncmp)(reader->at, size->name,
                                                                                           strlen(size->name)) == 0) {
            longest = strlen(size->name);
            value = (double)size->value.value;
        }
    reader->at += longest;
    return value;
}

static double read_sum(UnitReader *reader);

static double read_power(UnitReader *reader) {
    double value = NAN;
    if (take(reader, '(')) {
        value = read_sum(reader);
        value = take(reader, ')') ? value : NAN;
    } else if (isdigit((unsigned char)*reader->at)) {
        char *end = NULL;
        value = strtod(reader->at, &end);
        reader->at = end;
    } else
        value = read_size(reader);
    if (!take(reader, '^'))
        return value;
    double exponent = read_power(reader);
    return isnan(value + exponent) ? NAN : pow(value, exponent);
}

static double read_product(UnitReader *reader) {
    for (double value = read_power(reader);;) {
        if (take(reader, '*'))
            value *= read_power(reader);
        else if (take(reader, '/'))
            value /= read_power(reader);
        else
            return value;
    }
}

static double read_sum(UnitReader *reader) {
    for (double value = read_product(reader);;) {
        if (take(reader, '+'))
            value += read_product(reader);
        else if (take(reader, '-'))
            value -= read_product(reader);
        else
            return value;
    }
}

double per_count(const char *per, const FunctionReport *function, const LoopReport *loop) {
    if (!per || strlen(per) > LONGEST_EXPRESSION)
        return NAN;
    UnitReader reader = {per, function};
    double count = read_sum(&reader);
    if (*reader.at)
        count = NAN;
    if (text_equal(per, "iteration"))
        count = loop_innermost_iterations(loop ? loop : &(LoopReport){.loops = function->loops});
    return count > 0 && isfinite(count) ? count : NAN;
}

PerFigures per_figures(const Cost *cost, double count) {
    return (PerFigures){.count = count,
                        .flops = cost->work.flops / count,
                        .int_ops = cost->work.int_ops / count,
                        .work = cost_work(cost) / count,
                        .seconds = cost->roof.seconds / count,
                        .expected_seconds = cost->expected.seconds / count,
                        .cycles = cost->expected.cycles / count,
                        .joules = cost->energy.joules / count,
                        .rate = count / cost->expected.seconds};
}

bool per_check(Arena *arena, const char *per, const FunctionReport *const *functions, size_t count, Error *err) {
    if (!per || !count || text_equal(per, "iteration"))
        return true;
    StringList names = {0};
    for (size_t k = 0; k < count; k++) {
        if (!isnan(per_count(per, functions[k], NULL)))
            return true;
        VEC_EACH (size, functions[k]->sizes)
            VEC_PUSH(arena, names, size->name);
    }
    error_set(err, NO_LOC, "--per: `%.80s` does not give a positive number in any function", per);
    if (!names.count)
        return error_remedy(err, "the code has no sizes, so give a number or `iteration`");
    return error_remedy(err, "give a number, `iteration`, or arithmetic on the sizes: %s",
                        strings_nearest(arena, &names, per, 8));
}
