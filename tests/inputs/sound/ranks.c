// MPI, as MPICH declares it: a type's second byte is its size.
typedef int MPI_Comm;
enum { MPI_COMM_WORLD = 0x44000000, MPI_DOUBLE = 0x4c00080b, MPI_SUM = 0x58000003 };
int MPI_Comm_size(MPI_Comm, int *), MPI_Comm_rank(MPI_Comm, int *), MPI_Comm_split(MPI_Comm, int, int, MPI_Comm *);
int MPI_Send(const void *, int, int, int, int, MPI_Comm), MPI_Allreduce(const void *, void *, int, int, int, MPI_Comm);

// want: --function share --set n=56e6 --ranks 56 --target xeon-8480 => flops == 1e6 and certainty == derived
// want: --function share --set n=56e6 --target xeon-8480 => flops == 56e6 and certainty == derived
// want: --function share --set n=56e6,ranks=2 --target xeon-8480 => flops == 28e6
void share(MPI_Comm world, long n, double *restrict a, const double *restrict b) {
    int ranks, rank;
    MPI_Comm_size(world, &ranks);
    MPI_Comm_rank(world, &rank);
    for (long i = 0; i < n / ranks; i++) a[i] = 2 * b[i];
}

// want: --function on_first --set n=100 --target xeon-8480 => flops == 100 and certainty == derived
// want: --function on_first --set n=100 --ranks 4 --target xeon-8480 => flops == 100 and certainty == assumed
// want: --function on_first --set n=100,rank=1 --ranks 4 --target xeon-8480 => flops == 0 and certainty == derived
void on_first(int n, double *a) {
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; rank == 0 && i < n; i++) a[i] *= 2;
}

// want: --function in_row --set n=100 --ranks 4 --target xeon-8480 => certainty == assumed
void in_row(int n, int colour, double *a) {
    MPI_Comm row;
    int members;
    MPI_Comm_split(MPI_COMM_WORLD, colour, 0, &row);
    MPI_Comm_size(row, &members);
    for (int i = 0; i < n * members; i++) a[i] *= 2;
}

static void pass_on(int n, const double *a) { MPI_Send(a, n, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD); }

// want: --function exchange --set n=1000,steps=10 --target xeon-8480 => certainty == assumed and communication.0.calls == 20 and communication.0.bytes == 160000 and communication.-1.routine == MPI_Send
void exchange(int n, int steps, double *a, double *b) {
    for (int t = 0; t < steps; t++) {
        for (int i = 0; i < n; i++) a[i] += b[i];
        pass_on(n, a);
        pass_on(n, b);
    }
}

// want: --function total --set n=1000 --target xeon-8480 => certainty == derived and communication.0.bytes == 8
double total(int n, const double *a) {
    double own = 0, all;
    for (int i = 0; i < n; i++) own += a[i];
    MPI_Allreduce(&own, &all, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return all;
}

// want: --function to_each --target xeon-8480 => sizes.count.value == 4
void to_each(int count, const int *peers, const double *a) {
    for (int k = 0; k < count; k++) MPI_Send(a, 1, MPI_DOUBLE, peers[k], 0, MPI_COMM_WORLD);
}

// The message would no longer hold what the first loop wrote.
// want: --function between --set n=100 --target xeon-8480 --with 'fuse i, j' => legal != true and status == 0
void between(int n, double *a) {
    for (int i = 0; i < n; i++) a[i] += 1;
    pass_on(n, a);
    for (int j = 0; j < n; j++) a[j] *= 2;
}

// The surface of a cube of 100^3.
// want: --function halo --set n=1e6 --target xeon-8480 => sizes.sent.value == 60000
void halo(int n, int sent, const int *border, double *x, double *buffer) {
    for (int i = 0; i < n; i++) x[i] *= 2;
    for (int i = 0; i < sent; i++) buffer[i] = x[border[i]];
    MPI_Send(buffer, sent, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
}

int MPI_Wait(int *, void *);

// The second loop needs what has arrived by then.
// want: --function overlap --set n=100 --target xeon-8480 --with 'fuse i, j' => legal != true and status == 0
void overlap(int n, int *request, double *restrict a, double *restrict received) {
    for (int i = 0; i < n; i++) a[i] += 1;
    MPI_Wait(request, 0);
    for (int j = 0; j < n; j++) received[j] *= 2;
}

// want: --function grid --ranks 16 --target xeon-8480 => certainty == assumed
// want: --function grid --target xeon-8480 => flops == 1 and certainty == derived
void grid(MPI_Comm row, MPI_Comm column, double *a) {
    int p, q;
    MPI_Comm_size(row, &p);
    MPI_Comm_size(column, &q);
    for (int i = 0; i < p * q; i++) a[i] *= 2;
}

extern MPI_Comm some_ranks;

// want: --function in_global --set n=1000 --ranks 4 --target xeon-8480 => certainty == assumed
void in_global(long n, double *restrict a, const double *restrict b) { share(some_ranks, n, a, b); }

int MPI_Comm_dup(MPI_Comm, MPI_Comm *);

// want: --function in_duplicate --set n=1000 --ranks 4 --target xeon-8480 => flops == 250 and certainty == derived
void in_duplicate(long n, double *restrict a, const double *restrict b) {
    MPI_Comm own;
    MPI_Comm_dup(MPI_COMM_WORLD, &own);
    share(own, n, a, b);
}
