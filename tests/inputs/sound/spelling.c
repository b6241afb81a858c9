// Names and white space must not change an answer.

// want: check --set n=3e7 --target epyc-7763 => warned_lines:strided-access == 3
struct Particle { double x, v, other[14]; };
void push(int n, struct Particle *p) {
    for (int i = 0; i < n; i++) p[i].x *= 2;
}
void push_spaced(int n, struct Particle *p) {
    for (int i = 0; i < n; i++) p[i] .x *= 2;
}
void push_by_pointer(int n, struct Particle *p) {
    for (int i = 0; i < n; i++) {
        struct Particle *q = &p[i];
        q->x *= 2;
    }
}
