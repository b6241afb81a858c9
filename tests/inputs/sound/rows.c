// The program has room for 50 entries in each row.
// want: --function main --target xeon-8480 => flops == 100000 and certainty == assumed
int starts[1001], columns[50000];
double values[50000], x[1000], y[1000];

int main(void) {
    for (int i = 0; i < 1000; i++)
        for (int k = starts[i]; k < starts[i + 1]; k++) y[i] += values[k] * x[columns[k]];
}
