#include "tests/support/random_kernel.h"

#include "models/base/random.h"
#include "models/base/text.h"

/* How the launch covers n columns and m rows. */
typedef enum { COVER_FLAT, COVER_FEW, COVER_PLANE, COVER_TURNED, COVER_SPACE, COVER_ROWS, COVER_TILES } Cover;

/* In all patterns $b is some loads and a store for column i and row j, $a an array, $k a small constant, $p 0 or 1,
 * and $x and $y the block's extents. */
static const struct {
    Cover cover;
    const char *text;
} frames[] = {
    {COVER_FLAT, "if (GX < n * m) { int i = GX % n, j = GX / n; $b }"},
    {COVER_FLAT, "if (GX >= n * m) return; int j = GX / n, i = GX - j * n; $b"},
    {COVER_FEW, "for (int g = GX; g < n * m; g += gridDim.x * blockDim.x) { int i = g % n, j = g / n; $b }"},
    {COVER_FEW, "for (int j = BX; j < m; j += gridDim.x) for (int i = TX; i < n; i += blockDim.x) { $b }"},
    {COVER_FEW, "for (int i = GX; i < n; i += gridDim.x * blockDim.x) for (int j = 0; j < m; j++) { $b }"},
    {COVER_PLANE, "int i = GX, j = GY; if (i < n && j < m) { $b }"},
    {COVER_PLANE, "int i = GX, j = GY; if (i < 1 || j < 1 || i >= n - 1 || j >= m - 1) return; $b"},
    {COVER_PLANE, "int i = GX, j = GY; if (i <= j && j < m && i < n) { $b }"},
    {COVER_TURNED, "int i = GY, j = GX; if (i < n && j < m) { $b }"},
    {COVER_SPACE, "int i = GX, j = GZ * gridDim.y * blockDim.y + GY; if (i < n && j < m) { $b }"},
    {COVER_ROWS, "int j = BX; for (int i = TX; i < n; i += $x) { $b }"},
    {COVER_ROWS, "int j = GX >> 5; if (j < m) for (int i = TX & 31; i < n; i += 32) { $b }"},
    {COVER_ROWS, "__shared__ float t[$x]; float s = 0; for (int i = TX; i < n; i += $x) s += a[BX * n + i];\n"
                 "t[TX] = s; __syncthreads();\n"
                 "for (int h = $x / 2; h > 0; h >>= 1) { if (TX < h) t[TX] += t[TX + h]; __syncthreads(); }\n"
                 "if (TX == 0) y[BX] = t[0];"},
    {COVER_ROWS, "__shared__ volatile float t[$x]; t[TX] = a[GX]; __syncthreads();\n"
                 "for (int h = 1; h < $x; h *= 2) {\n"
                 "int at = 2 * h * TX; if (at < $x) t[at] += t[at + h]; __syncthreads(); }\n"
                 "if (TX == 0) atomicAdd(y, t[0]);"},
    {COVER_ROWS, "__shared__ volatile float t[$x]; t[TX] = a[GX]; __syncthreads();\n"
                 "for (int h = 1; h < $x; h *= 2) { if (TX % (2 * h) == 0) t[TX] += t[TX + h]; __syncthreads(); }\n"
                 "if (TX == 0) y[BX] = t[0];"},
    {COVER_ROWS, "__shared__ float t[8 * $x]; t[$k * TX] = a[GX]; __syncthreads(); y[GX] = t[$k * ($x - 1 - TX)];"},
    {COVER_TILES, "__shared__ float t[$y][$x + $p]; if (GX < n && GY < m) t[TY][TX] = a[GY * n + GX];\n"
                  "__syncthreads(); int i = BY * $y + TX, j = BX * $x + TY;\n"
                  "if (i < m && j < n) y[j * m + i] = t[TX][TY];"},
    {COVER_TILES, "__shared__ volatile float t[$y][$x + $p], u[$y][$x + $p]; float s = 0;\n"
                  "for (int h = 0; h < 2 * $x; h += $x) {\n"
                  "t[TY][TX] = a[GY * 64 + h + TX]; u[TY][TX] = b[(h + TY) * n + GX]; __syncthreads();\n"
                  "for (int k = 0; k < $x; k += 4) s += t[TY][k] * u[k][TX];\n"
                  "__syncthreads(); }\nif (GX < n && GY < m) y[GY * n + GX] = s;"},
};

static const char *const loads[] = {
    "s += $a[j * n + i];",
    "s += $a[j * n + i + $k] * s;",
    "s += $a[i * m + j];",
    "s += $a[$k * (j * n + i)];",
    "s += $a[j * (n + $k) + i];",
    "s += $a[(m - 1 - j) * n + n - 1 - i];",
    "s += $a[j / 2 * n + i / 2];",
    "s += $a[i];",
    "s += $a[j];",
    "s += $a[j * n + i - 1] + $a[j * n + i + 1] + $a[(j - 1) * n + i] + $a[(j + 1) * n + i];",
    "s += $a[j * n + max(i - 1, 0)] - $a[min(j + 1, m - 1) * n + i];",
    "{ float4 v = ((float4 *)$a)[j * n + i]; s += v.x * v.y + v.z * v.w; }",
    "for (int k = 0; k < 4; k++) s += $a[(k * m + j) * n + i];",
    "for (int k = 0; k < 6; k++) s += $a[j * 6 + k] * $a[4096 + k * n + i];",
    "if (i % 2 == 0) s += $a[j * n + i];",
    "if (i < n / 2) s += $a[j * n + i];",
};

static const char *const stores[] = {
    "y[j * n + i] = s;",    "y[j * n + i] = s;",
    "y[i * m + j] = s;",    "y[$k * (j * n + i)] = s;",
    "y[j * n + i] += s;",   "atomicAdd(y + j, s);",
    "atomicAdd(y + i, s);", "((float4 *)y)[j * n + i] = make_float4(s, s, s, s);",
};

typedef struct {
    Random random;
    Text text;
    int grid[3], block[3], n, m;
} Writer;

static int between(Writer *writer, int low, int high) { return (int)random_between(&writer->random, low, high); }
#define ONE_OF(writer, items) (items)[between(writer, 0, (int)COUNT_OF(items) - 1)]

static int pieces(int whole, int piece) { return (whole + piece - 1) / piece; }

static void choose_launch(Writer *writer, Cover cover) {
    static const int lines[] = {32, 48, 64, 100, 128, 256, 512}, rows[] = {32, 64, 128, 256};
    static const int across[] = {4, 8, 16, 20, 32, 64}, down[] = {1, 2, 3, 4, 8}, tiles[] = {8, 16};
    int *grid = writer->grid, *block = writer->block, n = writer->n, m = writer->m;
    if (cover == COVER_FLAT || cover == COVER_FEW) {
        block[0] = ONE_OF(writer, lines);
        grid[0] = cover == COVER_FLAT ? pieces(n * m, block[0]) : between(writer, 3, 60);
    } else if (cover == COVER_ROWS) {
        block[0] = ONE_OF(writer, rows);
        grid[0] = m;
    } else {
        block[0] = cover == COVER_TILES ? ONE_OF(writer, tiles) : ONE_OF(writer, across);
        block[1] = cover == COVER_TILES ? block[0] : ONE_OF(writer, down);
        grid[0] = pieces(cover == COVER_TURNED ? m : n, block[0]);
        grid[1] = pieces(cover == COVER_TURNED ? n : m, block[1]);
    }
    if (cover == COVER_SPACE) {
        block[2] = block[0] * block[1] <= 256 ? 2 : 1;
        grid[2] = between(writer, 2, 4);
        grid[1] = pieces(grid[1], block[2] * grid[2]);
    }
}

static void expand(Writer *writer, const char *pattern, char array) {
    Text *text = &writer->text;
    for (const char *at = pattern; *at; at++) {
        if (*at != '$') {
            text_append(text, at, 1);
        } else if (*++at == 'b') {
            text_printf(text, "float s = 1;\n");
            for (int k = between(writer, 1, 3); k--; text_printf(text, "\n"))
                expand(writer, ONE_OF(writer, loads), "abc"[k]);
            expand(writer, ONE_OF(writer, stores), 'y');
        } else if (*at == 'a') {
            text_append(text, &array, 1);
        } else if (*at == 'k' || *at == 'p') {
            text_printf(text, "%d", *at == 'k' ? between(writer, 2, 8) : between(writer, 0, 1));
        } else {
            text_printf(text, "%d", writer->block[*at - 'x']);
        }
    }
}

const char *random_kernel(Arena *arena, uint64_t seed) {
    Writer writer = {.random = {seed}, .text = {.arena = arena}, .grid = {1, 1, 1}, .block = {1, 1, 1}};
    writer.n = between(&writer, 0, 1) ? 32 * between(&writer, 2, 10) : between(&writer, 50, 320);
    writer.m = between(&writer, 0, 1) ? 32 * between(&writer, 2, 8) : between(&writer, 50, 256);
    int frame = between(&writer, 0, (int)COUNT_OF(frames) - 1);
    choose_launch(&writer, frames[frame].cover);
    text_printf(&writer.text, "// rafter: grid=%d,%d,%d block=%d,%d,%d n=%d m=%d\nKERNEL(k%llu) {\n", writer.grid[0],
                writer.grid[1], writer.grid[2], writer.block[0], writer.block[1], writer.block[2], writer.n, writer.m,
                (unsigned long long)seed);
    expand(&writer, frames[frame].text, 'a');
    text_printf(&writer.text, "\n}\n");
    return text_string(&writer.text);
}
