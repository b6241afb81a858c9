// What threads share, and what each has a copy of. The figures are those of runs on four threads.
#include <omp.h>
#include <stdlib.h>

#define SCALE(count) for (int i = 0; i < (count); i++) x[i] *= 2
#define SCALE_OWN(count) for (int i = 0; i < (count); i++) x[8192 * omp_get_thread_num() + i] *= 2
#define REPEAT(count) for (int k = 0; k < (count); k++)
typedef struct { int a, b; } Pair;

// want: --function private_struct --set n=3000,m=2 --target toy.yaml -- -fopenmp => certainty == derived and flops == 100
void private_struct(int n, int m, float *x) {
    Pair s = {100, 100};
#pragma omp parallel for private(s)
    REPEAT(m) s.a = n;
    SCALE(s.a);
}

// want: --function private_pointer --set n=3000,m=2 --target toy.yaml -- -fopenmp => certainty == derived and footprint_bytes < 12200
void private_pointer(int n, int m, float *x) {
    float *p = x;
#pragma omp parallel for private(p)
    REPEAT(m) p = x + n, p[k] = 0;
    REPEAT(n) p[k] += x[k];
}

// want: --function ticket --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or footprint_bytes > 47000
void ticket(int n, float *x) {
    int next = 0;
#pragma omp parallel num_threads(4)
    {
        int mine;
#pragma omp atomic capture
        mine = next++;
        REPEAT(n) x[mine * n + k] *= 2;
    }
}

// want: --function shared_cursor --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or footprint_bytes > 47000
void shared_cursor(int n, float *x, omp_lock_t *lock) {
#pragma omp parallel num_threads(4)
    {
        omp_set_lock(lock);
        float *mine = x;
        x += n;
        omp_unset_lock(lock);
        REPEAT(n) mine[k] *= 2;
    }
}

// want: --function counted_in_turn --set n=3000 --target toy.yaml -- -fopenmp => certainty == derived and flops == 3000
int counted_in_turn(int n, float *x) {
    int total = 0;
#pragma omp parallel num_threads(4)
    {
#pragma omp for
        SCALE(n);
#pragma omp critical
        total += 2;
    }
    return total;
}

static int next(int *count) { return ++*count; }
// want: --function taken_in_helper --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or flops == 30000
void taken_in_helper(int n, float *x) {
    int count = 0;
#pragma omp parallel num_threads(4)
    {
#pragma omp critical
        { int id = next(&count); SCALE(id * n); }
    }
}

omp_lock_t guard;
static void enter(void) { omp_set_lock(&guard); }
// want: --function locked_in_helper --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or flops == 12000
void locked_in_helper(int n, float *x) {
    int count = 0;
#pragma omp parallel num_threads(4)
    {
        enter();
        count += n;
        omp_unset_lock(&guard);
    }
    SCALE(count);
}

// want: --function set_by_first --set n=3000 --target toy.yaml -- -fopenmp => certainty == derived and flops == 3000
void set_by_first(int n, float *x) {
    int threads = 1;
#pragma omp parallel num_threads(4)
    {
        if (omp_get_thread_num() == 0) threads = omp_get_num_threads();
#pragma omp barrier
        SCALE_OWN(n / threads);
    }
}

// want: --function own_set_by_one --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or flops == 3015
void own_set_by_one(int n, float *x) {
#pragma omp parallel num_threads(4)
    {
        int own = 5;
#pragma omp master
        own = n;
        SCALE_OWN(own);
    }
}

// want: --function reduction_starts_at_zero --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or flops == 400
void reduction_starts_at_zero(int n, float *x) {
    int count = n;
#pragma omp parallel num_threads(4) reduction(+ : count)
    {
        count += 100;
        SCALE_OWN(count);
    }
}

static void split(int n, int *first, int *end) { *first = omp_get_thread_num() * (n / 4), *end = *first + n / 4; }
// want: --function private_through_helper --set n=3000 --target toy.yaml -- -fopenmp => certainty == derived and flops == 3000
void private_through_helper(int n, float *x) {
    int first, end;
#pragma omp parallel num_threads(4) private(first, end)
    {
        split(n, &first, &end);
        for (int i = first; i < end; i++) x[i] *= 2;
    }
}

static _Thread_local int each = 5;
// want: --function thread_local_count --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or flops == 3015
void thread_local_count(int n, float *x) {
    each = n;
#pragma omp parallel num_threads(4)
    {
        SCALE_OWN(each);
    }
}

// want: --function counter_is_private --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or flops == 3005
void counter_is_private(int n, float *x) {
    int j = 5;
#pragma omp parallel for
    for (j = 0; j < n; j++) x[j] *= 2;
    SCALE(j);
}

// want: --function packed_by_each --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or flops == 3000
void packed_by_each(int n, float *x) {
#pragma omp parallel num_threads(4)
    {
        float *start = x + 65536 + 8192 * omp_get_thread_num(), *end = start;
#pragma omp for
        REPEAT(n) *end++ = x[k];
        for (float *at = start; at < end; at++) *at *= 2;
    }
}

// want: --function real_summed --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or flops == 12004
void real_summed(int n, float *x) {
    double count = 0;
#pragma omp parallel num_threads(4) reduction(+ : count)
    {
        count += n;
    }
    SCALE((int)count);
}

// want: --function real_set_by_one --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or flops == 3003
void real_set_by_one(int n, float *x) {
#pragma omp parallel num_threads(4)
    {
        double count = 1;
#pragma omp single
        count = n;
        SCALE_OWN((int)count);
    }
}

// want: --function set_through_pointer --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or flops == 12000
void set_through_pointer(int n, float *x) {
    int count = 5, *at = &count;
#pragma omp parallel num_threads(4)
    {
        if (omp_get_thread_num() == 0) *at = n;
#pragma omp barrier
        SCALE_OWN(count);
    }
}

// want: --function own_block_set_by_one --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or flops == 3015
void own_block_set_by_one(int n, float *x) {
#pragma omp parallel num_threads(4)
    {
        Pair *own = malloc(sizeof *own);
        own->a = 5;
#pragma omp master
        own->a = n;
        SCALE_OWN(own->a);
        free(own);
    }
}

// want: --function partial_count_is_tested --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or flops == 400
void partial_count_is_tested(int n, float *x) {
    int count = 0;
#pragma omp parallel for num_threads(4) reduction(+ : count)
    REPEAT(n) if (++count <= 100) x[k] *= 2;
}

static int place = 5;
// want: --function global_counter_is_private --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or flops == 3005
void global_counter_is_private(int n, float *x) {
#pragma omp parallel for
    for (place = 0; place < n; place++) x[place] *= 2;
    SCALE(place);
}

// want: --function own_count_in_shared_loop --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or flops == 400
void own_count_in_shared_loop(int n, float *x) {
#pragma omp parallel num_threads(4)
    {
        int seen = 0;
#pragma omp for
        REPEAT(n) if (seen++ < 100) x[k] *= 2;
    }
}

// want: --function real_copy_starts_at_zero --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or flops == 400
void real_copy_starts_at_zero(int n, float *x) {
    double count = n;
#pragma omp parallel num_threads(4) reduction(+ : count)
    {
        SCALE_OWN((int)count + 100);
    }
}

// want: --function size_told_by_first --set n=3000 --target toy.yaml -- -fopenmp => certainty == derived and flops == 400
void size_told_by_first(int n, float *x) {
    int threads = 1;
#pragma omp parallel num_threads(4)
    {
        if (omp_get_thread_num() == 0) threads = omp_get_num_threads();
    }
    SCALE(100 * threads);
}

// want: --function only_assigned --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or flops == 3000
void only_assigned(int n, float *x) {
    int most = n;
#pragma omp parallel for reduction(max : most)
    REPEAT(100) most = k;
    SCALE(most);
}

// want: --function two_chunks --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or footprint_bytes < 25000
void two_chunks(int n, float *x) {
#pragma omp parallel for num_threads(4) schedule(static, 8)
    REPEAT(16) SCALE_OWN(n);
}

// want: --function stepped_by_clause --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or footprint_bytes > 12000
void stepped_by_clause(int n, float *x) {
    int at = 0;
#pragma omp parallel for linear(at)
    REPEAT(n) x[at] *= 2;
}

// want: --function on_one_line --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or flops == 12000
void on_one_line(int n, float *x) {
    int count = 5; _Pragma("omp parallel num_threads(4)") {
        if (omp_get_thread_num() == 0) count = n;
#pragma omp barrier
        SCALE_OWN(count);
    }
}

// want: --function counted_in_inner_region --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or flops == 12000
void counted_in_inner_region(int n, float *x) {
    int count = 0;
#pragma omp parallel num_threads(4)
    {
#pragma omp parallel
#pragma omp atomic
        count += n;
    }
    SCALE(count);
}

// want: --function real_flag --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or flops == 3000
void real_flag(int n, float *x) {
    double best = 1e6;
#pragma omp parallel num_threads(4)
    {
        double own = n;
#pragma omp critical
        if (own < best) { best = own; SCALE(n); }
    }
}

// want: --function flag_in_array --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or flops == 3000
void flag_in_array(int n, float *x) {
    int seen[4] = {0};
#pragma omp parallel num_threads(4)
    {
#pragma omp critical
        if (!seen[n % 4]) { seen[n % 4] = 1; SCALE(n); }
    }
}
