// A program's table of sizes is followed: 64 + 32 + 16 + 8 elements, and then 6 + 5 + 4 in each of 10 steps.
// want: --function main --target xeon-8480 => flops == 270 and certainty == derived
// want: --function main --set FIRST=0 --target xeon-8480 => certainty == assumed
#define FIRST 1
static int sides[10];
static double grid[64];

static void scale(int n) {
    for (int i = 0; i < n; i++) grid[i] *= 2;
}

static int log_of(int n) {
    int bits = 0;
    for (int power = 1; power < n; power *= 2) bits++;
    return bits;
}

static void step(void) {
    int logs[3];
    for (int k = 0; k < 3; k++) logs[k] = log_of(sides[k + 1]);
    scale(logs[0] + logs[1] + logs[2]);
}

int main(void) {
    sides[1] = 64;
    for (int k = 2; k <= 4; k++) sides[k] = sides[k - 1] / 2;
    for (int k = FIRST; k <= 4; k++) scale(sides[k]);
    for (int t = 0; t < 10; t++) step();
}
