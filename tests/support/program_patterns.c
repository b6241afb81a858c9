#include "tests/support/program_patterns.h"

#include "models/base/vec.h"

#define FOR "for (int $v = $l; $v < $h; $v++) "
#define EACH(bound) "for (int j = 0; j < " bound "; j++) "
#define MIRROR                                                                                                         \
    EACH("n") "WRITE(t$u, j) = READ(a, $v + j); " EACH("n") "{ FLOPS(1); WRITE(a, $v + j) += READ(t$u, n - 1 - j); } "
#define OMP(directive) "\n#pragma omp " directive "\n"
#define SUMS " reduction(+ : s, total)"

static const Pattern loops[] = {
    {120, .text = FOR "{$b}",
     .split = "for (int $v = $l; $v < MIN($h, 9); $v++) {$b} for (int $v = MAX($l, 9); $v < $h; $v++) {$b}"},
    /* Control flow and counters. */
    {4, .text = "for (long $v = $l; $v <= $h - 1; $v += $k) {$b}"},
    {6, .text = "for (int $v = $h - 1; $v >= $l; --$v) {$b}"},
    {2, .text = "for (int $v = $h; $v > $l; $v -= $k) {$b}"},
    {4, .text = "{ int $v = $l; while ($v < $h) { {$b} $v++; } }"},
    {2, .text = "{ int $v = $l; do { {$b} } while (++$v < $h); }"},
    {2, .text = "{ int $v = $l; again$u: if ($v < $h) { {$b} $v += 1; goto again$u; } }"},
    {2, .text = "{ int $v = $l; for (;;) { if ($v >= $h) break; {$b} $v++; } }"},
    {2, .text = "{ int $v = $l; while (1) { {$b} if (++$v >= $h) break; FLOPS(1); s += 1; } }"},
    {2, .text = "for (size_t u$u = $h; u$u-- > 0;) { int $v = (int)u$u; {$b} }"},
    {2, .text = "for (double *f$u = c, *p$u = c, *e$u = c + ($h); p$u != e$u; p$u++) { int $v = (int)(p$u - f$u); "
                "{$b} WRITE(p$u, 0) = s; }"},
    {2, .text = "{ int left$u = $h, $v = 0; while (left$u--) { {$b} $v++; } }"},
    {2, .text = "for (int t$u = $l; t$u < $h; t$u += $k) for (int $v = t$u; $v < MIN(t$u + $k, $h); $v++) {$b}"},
    {2, .text = "for (int t$u = $l; t$u < $h; t$u += 8) for (int $v = t$u; $v < t$u + 8 && $v < $h; $v++) {$b}"},
    {2,
     .text = "for (int t$u = $l, e$u; t$u < $h; t$u = e$u) { e$u = least(t$u + $k, $h); "
             "for (int $v = t$u; $v < e$u; $v++) {$b} }",
     .inlined = "for (int t$u = $l, e$u; t$u < $h; t$u = e$u) { if (t$u + $k < $h) e$u = t$u + $k; else e$u = $h; "
                "for (int $v = t$u; $v < e$u; $v++) {$b} }"},
    {2, .text = "for (int $v = 1; $v < $h; $v *= 2) {$b}"},
    {2, .text = "for (int $v = $h; $v > 0; $v /= 2) {$b}"},
    {2, .text = "for (unsigned u$u = $h; u$u; u$u >>= 1) { int $v = (int)u$u; {$b} }"},
    {2, .text = "for (int $v = $l, w$u = $h; $v < w$u; $v++, w$u--) {$b}"},
    {2, .text = "for (int $v = 0; $v < $h; $v++) { if ($v == m) break; {$b} }"},
    {2, .text = FOR "{ if ($v % $k == 1) continue; {$b} }"},
    {2, .text = "for (short $v = 0; $v < ($h) >> 1; $v++) {$b}"},
    /* Running indices and integer recurrences. */
    {2, .text = "{ int r$u = 0; " FOR "{ {$b} WRITE(c, r$u) = s; if (++r$u == m) r$u = 0; } }"},
    {2, .text = "{ double *p$u = b; " FOR "{ {$b} FLOPS(1); s += READ(p$u, 0); p$u += $k; } }"},
    {2, .text = "for (int $v = 0, r = 0; $v < $h; $v++) for (int w = 0; w <= $v; w++) { FLOPS(1); s += READ(a, r++); }",
     .inner_loops = 1},
    {2, .text = "{ int r$u = 0; " FOR "{ {$b} WRITE(c, r$u) = s; r$u += $v; } }"},
    {2, .text = "{ int r$u = 0; " FOR "{ WRITE(c, r$u * n + $v) = s; {$b} r$u = 1 - r$u; } }"},
    {2, .text = "{ int before$u = m; " FOR "{ FLOPS(1); s += READ(a, before$u * 8); {$b} before$u = $v; } }"},
    {1, .text = "for (int $v = 1, f$u = 1, g$u; $v < $h; g$u = $v, $v += f$u, f$u = g$u) {$b}"},
    {2, .text = "{ unsigned h$u = READ(d, 0); " FOR "{ {$b} INT_OPS(2); h$u = h$u * 31 + READ(d, $v); } "
                "WRITE(d, 1) = h$u; }"},
    {2, .text = "{ unsigned r$u = n; " FOR "{ r$u = r$u * 1664525 + 1013904223; WRITE(c, $v) = r$u >> 8; {$b} } }"},
    {4, .text = "{ int sum$u = 0; " FOR "{ {$b} INT_OPS(1); sum$u += READ(d, $v); } WRITE(d, $w) = sum$u; }"},
    {2,
     .text = "{ int sum$u = 0; " FOR EACH("m") "{ INT_OPS(2); sum$u += READ(d, $v + j) * READ(d, $v * m + j); } "
                                               "WRITE(d, $w) = sum$u; }",
     .inner_loops = 1},
    /* Wrap-around. */
    {2, .text = "for (unsigned u$u = $h; u$u < 1000; u$u--) { int $v = (int)u$u; {$b} }"},
    {1, .text = "for (size_t u$u = 0; u$u < $h && u$u < (size_t)m - 12; u$u++) { int $v = (int)u$u; {$b} }"},
    {1, .text = "for (unsigned char u$u = 250, $v = 0; u$u != m; u$u++, $v++) { FLOPS(1); s += READ(a, u$u); }"},
    {1, .text = "{ unsigned char at$u = 0; " FOR "{ {$b} WRITE(c, at$u) = s; at$u += 3 * $k; } }"},
    {1, .text = "{ unsigned phase$u = 0; " FOR "{ FLOPS(1); s += READ(a, phase$u >> 22); {$b} phase$u += m << 24; } }"},
    /* Real bounds and counters. */
    {2, .text = "for (int $v = 0; $v <= FLOOR($h - 1, $k); $v++) {$b}"},
    {2, .text = "{ int e$u = (int)CEIL($h, $k); for (int $v = 0; $v < e$u; $v++) {$b} }"},
    {1, .text = "{ int l$u = CEIL($w - m, $k), e$u = FLOOR($h + m, 4); "
                "for (int $v = MAX(l$u, 0); $v <= e$u; $v++) {$b} }"},
    {2, .text = "for (double x$u = 0; x$u < $h; x$u += 1) { int $v = (int)x$u; {$b} FLOPS(1); }"},
    {1, .text = "for (float x$u = $h; x$u > 0; x$u -= $k) { int $v = (int)x$u; {$b} FLOPS(1); }"},
    {1, .text = "{ int $v = 0; for (double x$u = 0; x$u < m; x$u += 1.1) { {$b} FLOPS(1); $v++; } }"},
    /* Values read after the loop, and shadowed names. */
    {2, .text = "{ int $v = $l; for (; $v + $k <= $h; $v += $k) {$b} for (; $v < $h; $v++) { FLOPS(1); "
                "s += READ(a, $v); } }"},
    {2, .text = "{ int $v; for ($v = $l; $v < $h; $v += $k) {$b} " EACH("$v") "WRITE(c, 8 * j) = s; }"},
    {2, .text = "{ int count$u = 0; " FOR "{ {$b} count$u += 2; } " EACH("count$u") "{ FLOPS(1); s *= READ(b, j); } }"},
    {1, .text = "{ int last$u = 3; " FOR "{ {$b} last$u = $v; } " EACH("last$u") "{ FLOPS(1); s *= READ(b, j); } }"},
    {2, .text = "{ int j = $h; for (int $v = 0; $v < j; $v++) " EACH("$k") "{$b} }"},
    /* Pointers in memory. */
    {2, .text = "for (int $v = 0; $v < $k; $v++) { {$b} double *old = a; a = b; b = old; }", .is_serial = true},
    {2, .text = FOR "{ {$b} exchange(&a, &c); }", .inlined = FOR "{ {$b} double *old = a; a = c; c = old; }",
     .is_serial = true},
    {2, .text = "{ Buffers two$u = {a, b}; " FOR "{ { double *a = two$u.from, *b = two$u.to; $b } "
                "two$u = (Buffers){two$u.to, two$u.from}; } }"},
    {1, .text = "{ ALIGNED double *two$u[2]; WRITE(two$u, 0) = a; WRITE(two$u, 1) = b; " FOR
                "{ double *a = READ(two$u, $v & 1); $b } }"},
    {2, .text = "{ ALIGNED double *r$u[ROWS]; " EACH("$h") "WRITE(r$u, j) = a + j * n; " FOR
                                                           "{ double *b = READ(r$u, $v); $b } }"},
    {2, .text = "{ STORES(current); current = c; " FOR "{ WRITE(current, 0) = s; STORES(current); current += $k; } }",
     .is_serial = true},
    /* Allocations. */
    {3,
     .text = FOR "{ double *t$u = malloc(n * sizeof *t$u); " EACH("n") "WRITE(t$u, j) = s; {$b} " EACH(
         "n") "{ FLOPS(1); s += READ(t$u, j); } free(t$u); }",
     .inner_loops = 1},
    {2,
     .text = "{ double **r$u = malloc(ROWS * sizeof *r$u); " FOR
             "{ double *t = malloc(m * sizeof *t); " EACH("m") "WRITE(t, j) = s; WRITE(r$u, $v) = t; } }",
     .inner_loops = 1},
    {2,
     .text = "{ ALIGNED double *r$u[ROWS]; " FOR "WRITE(r$u, $v) = new_vector(n); " FOR EACH(
         "n") "{ FLOPS(1); WRITE(READ(r$u, $v), j) = 2 * READ(a, j); } " FOR "free(READ(r$u, $v)); }",
     .inlined = "{ ALIGNED double *r$u[ROWS]; " FOR "WRITE(r$u, $v) = malloc(n * sizeof(double)); " FOR EACH(
         "n") "{ FLOPS(1); WRITE(READ(r$u, $v), j) = 2 * READ(a, j); } " FOR "free(READ(r$u, $v)); }",
     .inner_loops = 1},
};

static const Pattern teams[] = {
    {8, .text = OMP("parallel for" SUMS) FOR "{$b}"},
    {2, .text = OMP("parallel for num_threads($k) schedule(static, 2)" SUMS) FOR "{$b}"},
    {2, .text = OMP("parallel for if (n > 40)" SUMS) FOR "{$b}"},
    {2, .text = OMP("parallel for collapse(2)" SUMS) "for (int o$u = 0; o$u < $k; o$u++) " FOR "{$b}"},
    {2, .text = OMP("parallel" SUMS) "{" OMP("for nowait") FOR "{$b}" OMP("for") FOR "{$c} }"},
    {2, .text = OMP("parallel num_threads($k)" SUMS) FOR "{$b}"},
    {1, .text = OMP("parallel if (m > 14)" SUMS) "{ " FOR "{$b} WRITE(c, 8 * omp_get_thread_num()) = s; }"},
    {2, .text = OMP("parallel" SUMS) "{ int id = omp_get_thread_num(), team = omp_get_num_threads(); "
                                     "for (int $v = id * ($h) / team; $v < (id + 1) * ($h) / team; $v++) {$b} }"},
    {1, .text = OMP("parallel num_threads($k)" SUMS) "for (int $v = omp_get_thread_num(); $v < $h; "
                                                     "$v += omp_get_num_threads()) {$b}"},
    {1, .text = OMP("parallel" SUMS) "if (omp_get_thread_num() == 1) " FOR "{$b}"},
    {1, .text = OMP("parallel" SUMS) "{" OMP("master") FOR "{$b}" OMP("barrier") "share_doubling(n * m, b); }"},
    {1, .text = OMP("parallel" SUMS) "{" OMP("single") FOR "{$b}" OMP("critical") "{ FLOPS(1); WRITE(c, 0) += s; } }"},
    {1, .text = OMP("parallel sections" SUMS) "{" OMP("section") FOR "{$b}" OMP("section") FOR "{$c} }"},
    {1, .text = "for (int $v = 0; $v < omp_get_max_threads(); $v++) {$b}"},
};

static const Pattern scopes[] = {
    {6, .text = "if ($v < m) {$b}"},
    {6, .text = "if ($v != $w) {$b}"},
    {4, .text = "if ($v & 1) {$b} else {$c}"},
    {4, .text = "if ($v < m) {$b} else if ($w > $k) {$c} else { FLOPS(1); s *= 0.5; }"},
    {4, .text = "if (n > 2 * m) if ($v > $w) {$b} else {$c}"},
    {4, .text = "if ($v > 2 && $w < n - 3) {$b}"},
    {4, .text = "if ($v < 3 || $w >= m) {$b} else {$c}"},
    {2, .text = "if (READ(a, $x) >= 0) {$b}"},
    {2, .text = "switch (n % 3) { case 0: FLOPS(1); s += 2; case 1: {$b} break; default: break; }"},
    {2, .text = "assert(n > 0); if (m > n) return 0; {$b}", .is_serial = true},
    /* Wrap-around. */
    {2, .text = "if ((unsigned)($v - $k) < (unsigned)m) {$b}"},
    {1, .text = "if ((size_t)$v - 1 < (size_t)$w) {$b} else {$c}"},
    {1, .text = "if ((signed char)($v * $k) > 0) {$b}"},
    /* Shadowed names, and sizes that pass through memory. */
    {2, .text = "{ int outer$u = m; { int m = outer$u / 2 + 1; $b } }"},
    {2, .text = "{ double *outer$u = a; { double *b = outer$u + $k; $b } }"},
    {2, .text = "{ int half$u; halve(n, &half$u); { M_IS_DATA(0); int m = half$u; $b } }",
     .inlined = "{ int half$u = n / 2; { M_IS_DATA(0); int m = half$u; $b } }"},
    {1, .text = "{ INT_OPS(m_is_data); WRITE(d, 2) = m / 2 + 1; int m = READ(d, 2); $b }", .is_serial = true},
    /* Pointers in memory, and allocations. */
    {2, .text = "{ double *a = table, *b = shifted; $b }"},
    {2, .text = "{ STORES(current); current = b; { double *c = current; $b } }", .is_serial = true},
    {2, .text = "{ Grid grid$u = {c, n, m}, *g$u = &grid$u; g$u->data = a + 8; { double *b = grid$u.data; $b } }"},
    {2, .text = "{ double *either$u = $v < m ? a : b; { double *c = either$u; $b } }"},
    {2, .text = "{ double *c = calloc(ROOM, sizeof *c), *t$u = c; {$b} free(t$u); }"},
    /* Library calls that write. */
    {1, .text = "{ int e$u = 1; frexp(n, &e$u); { M_IS_DATA(1); int m = e$u; $b } }"},
    {1, .text = "{ int e$u = 1; sscanf(\"7\", \"%d\", &e$u); { M_IS_DATA(0); int m = e$u; $b } }"},
    {1, .text = "{ double *p$u = a; __builtin_memcpy(&p$u, &b, sizeof b); { double *c = p$u; $b } }"},
};

static const Pattern statements[] = {
    {24, .text = "{ double x = READ(a, $x), y = READ(b, $y); FLOPS(2); WRITE(c, $z) = x * y + s; }"},
    {16, .text = "{ FLOPS(1); s += READ(a, $x); }"},
    {12, .text = "{ double x = READ(b, $x); FLOPS(2); WRITE(b, $x) = x / 3 - s; }"},
    {8, .text = "{ FLOPS(2); WRITE(c, $x) += READ(a, $y) * READ(b, $z); }"},
    {4, .text = "{ FLOPS(2); WRITE(b, $x) = sqrt(READ(a, $x) + READ(a, $x + 1)); }"},
    {1, .text = "{ FLOPS(1); s += READ(a, READ(d, $x) & 255); }"},
    {8, .text = "{ INT_OPS(1); total += READ(d, $x); }"},
    {3, .text = "{ INT_OPS(2); WRITE(d, $x) = READ(d, $y) * 3 + 1; }"},
    /* Helpers. */
    {4, .text = "{ Grid grid = {a, n, m}; double x = READ(cell(&grid, $v, $w), 0); FLOPS(1); WRITE(c, $x) = 2 * x; }",
     .inlined = "{ double x = READ(a, $v * m + $w); FLOPS(1); WRITE(c, $x) = 2 * x; }"},
    {4, .text = "add_scaled(m, s, a + $v * m, c);",
     .inlined = EACH("m") "{ FLOPS(2); WRITE(c, j) += s * READ(a, $v * m + j); }", .inner_loops = 1},
    {4, .text = "WRITE(c, $x) = dot(m, a + $v * m, b + $w, n);",
     .inlined = "{ double sum = 0; " EACH("m") "{ FLOPS(2); sum += READ(a, $v * m + j) * READ(b, $w + j * n); } "
                                               "WRITE(c, $x) = sum; }",
     .inner_loops = 1},
    {4, .text = "mirror_on_stack(n, a + $v);", .inner_loops = 1},
    {3, .text = "mirror_on_heap(n, a + $v);",
     .inlined = "{ double *t$u = malloc(n * sizeof *t$u); " MIRROR "free(t$u); }", .inner_loops = 1},
    {2, .text = "{ ALIGNED double t$u[ROWS]; " MIRROR "}", .inner_loops = 1},
    /* Tables of rows. */
    {2,
     .text = "{ ALIGNED double *r[ROWS]; point_rows(r, b, m, n); " EACH("m") "{ FLOPS(1); WRITE(READ(r, j), $v) += "
                                                                             "READ(b, $x); } }",
     .inlined = "{ ALIGNED double *r[ROWS]; " EACH("m") "WRITE(r, j) = b + j * n; " EACH(
         "m") "{ FLOPS(1); WRITE(READ(r, j), $v) += READ(b, $x); } }",
     .inner_loops = 1},
    {2,
     .text = "{ ALIGNED double *r[ROWS]; WRITE(r, 0) = a; " EACH("m") "WRITE(r, j + 1) = READ(r, j) + n; " EACH(
         "m") "{ FLOPS(1); WRITE(READ(r, j), $v) += READ(a, j * n); } }",
     .inner_loops = 1},
    /* Library calls that write. */
    {2, .text = "memset(c + $v * m, 0, m * sizeof *c);", .inner_loops = 1},
    {2, .text = "memcpy(c + $v * n, a + $w, n * sizeof *c);", .inner_loops = 1},
    {1, .text = "{ double x = READ(a, $x); s = modf(x, &WRITE(c, $y)); }"},
    {1, .text = "{ double x = READ(a, $x); s = frexp(x, &WRITE(d, $y)); }"},
};

static const Pattern subscripts[] = {
    {16, .text = "$v"},
    {6, .text = "$v + $k"},
    {12, .text = "$v * n + $w"},
    {8, .text = "$w * m + $v"},
    {2, .text = "n + 3 - $v"},
    {2, .text = "$v / 2"},
    {2, .text = "$k * $v + 1"},
    {2, .text = "($v + 1) % n"},
    {2, .text = "($v & 7)"},
    {2, .text = "($v + $w) % m"},
    {2, .text = "$v * 64 + $w"},
    {2, .text = "MAX($v - 2, 0)"},
    {2, .text = "$v / $k * n"},
    {2, .text = "$v + $w"},
    {2, .text = "($v >> 1) * m + $w"},
    {1, .text = "(unsigned char)($v * $k + $w)"},
};

const PatternTable loop_patterns = {loops, COUNT_OF(loops)}, team_patterns = {teams, COUNT_OF(teams)},
                   scope_patterns = {scopes, COUNT_OF(scopes)}, statement_patterns = {statements, COUNT_OF(statements)},
                   subscript_patterns = {subscripts, COUNT_OF(subscripts)};
