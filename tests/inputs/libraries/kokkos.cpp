#include <Kokkos_Core.hpp>

using Vector = Kokkos::View<double *>;
using Matrix = Kokkos::View<double **>;
using Team = Kokkos::TeamPolicy<>::member_type;

void axpy(int n, double a, Vector x, Vector y) {
    Kokkos::parallel_for("axpy", n, KOKKOS_LAMBDA(int i) { y(i) += a * x(i); });
}

double dot(int n, const Vector &x, const Vector &y) {
    double sum;
    Kokkos::parallel_reduce(Kokkos::RangePolicy<>(0, n), KOKKOS_LAMBDA(int i, double &s) { s += x(i) * y(i); }, sum);
    return sum;
}

double largest(int n, Vector x) {
    double top, sum;
    Kokkos::parallel_reduce("two", n, KOKKOS_LAMBDA(int i, double &t, double &s) { t = fmax(t, x(i)), s += x(i); },
        Kokkos::Max<double>(top), sum);
    return top + sum;
}

void jacobi(int n) {
    Matrix a("a", n, n), b("b", n, n);
    for (int t = 0; t < 10; t++) {
        Kokkos::parallel_for("jacobi", Kokkos::MDRangePolicy<Kokkos::Rank<2>>({1, 1}, {n - 1, n - 1}),
            KOKKOS_LAMBDA(int i, int j) { b(i, j) = 0.25 * (a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1)); });
        Kokkos::fence();
        std::swap(a, b);
    }
}

void cube(int n, double *in, double *out) {
    Kokkos::View<double ***> a(in, n, n, n), b(out, n, n, n);
    Kokkos::parallel_for(Kokkos::MDRangePolicy<Kokkos::Rank<3>>({1, 0, 0}, {n - 1, n, n}),
        KOKKOS_LAMBDA(int i, int j, int k) { b(i, j, k) = a(i - 1, j, k) + a(i + 1, j, k); });
}

void transpose(int n, Matrix a, Matrix b) {
    Kokkos::parallel_for(Kokkos::MDRangePolicy<Kokkos::Rank<2>>({0, 0}, {n, n}, {8, 8}),
        KOKKOS_LAMBDA(int i, int j) { b(i, j) = 2 * a(j, i); });
}

void matvec(int n, double *elements, Vector x, Vector y) {
    Matrix a(elements, n, n);
    Kokkos::parallel_for(Kokkos::TeamPolicy<>(n, Kokkos::AUTO), KOKKOS_LAMBDA(const Team &team) {
        int i = team.league_rank();
        double sum = 0;
        Kokkos::parallel_reduce(Kokkos::TeamThreadRange(team, n), [&](int j, double &s) { s += a(i, j) * x(j); }, sum);
        team.team_barrier();
        Kokkos::single(Kokkos::PerTeam(team), [&] { y(i) = sum; });
    });
}

void lanes(int n, Vector x) {
    Kokkos::parallel_for(Kokkos::TeamPolicy<>(n, Kokkos::AUTO, 8), KOKKOS_LAMBDA(const Team &team) {
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 4), [&](int j) {
            Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, 8), [&](int k) { x(32 * team.league_rank() + 8 * j + k) *= 2; });
        });
    });
}

void scratch(int n, Vector x) {
    auto policy = Kokkos::TeamPolicy<>(n, Kokkos::AUTO).set_scratch_size(0, Kokkos::PerTeam(64));
    Kokkos::parallel_for(policy, KOKKOS_LAMBDA(const Team &team) {
        Kokkos::View<double *, Kokkos::DefaultExecutionSpace::scratch_memory_space> own(team.team_scratch(0), 8);
        for (int k = 0; k < 8; k++)
            own(k) = 2 * x(team.league_rank());
    });
}

struct Smooth {
    struct Twice {};
    Vector x;
    KOKKOS_FUNCTION void operator()(Twice, int i) const { x(i) *= 2; }
};
void tagged(int n, Vector x) { Kokkos::parallel_for(Kokkos::RangePolicy<Smooth::Twice>(2, n), Smooth{x}); }

void prefix(int n, Vector x) {
    Kokkos::parallel_scan(n, KOKKOS_LAMBDA(int i, double &sum, bool is_final) {
        sum += x(i);
        if (is_final)
            x(i) = sum;
    });
}

void row(int n, double *elements) {
    auto part = Kokkos::subview(Matrix(elements, n, n), 3, Kokkos::ALL);
    Kokkos::parallel_for(part.extent(0), KOKKOS_LAMBDA(int j) { part(j) += 1; });
}

void counted(int n, Vector x, Vector bins) {
    Kokkos::parallel_for(n, KOKKOS_LAMBDA(int i) { Kokkos::atomic_add(&bins(i / 8), x(i)); });
}

int main(int argc, char **argv) {
    Kokkos::initialize(argc, argv);
    {
        const int length = 4096;
        Vector x("x", length), y(Kokkos::view_alloc(Kokkos::WithoutInitializing, "y"), length);
        auto mirror = Kokkos::create_mirror_view(x);
        Kokkos::deep_copy(mirror, 1.0);
        Kokkos::deep_copy(x, mirror);
        Kokkos::deep_copy(y, x);
        Kokkos::Timer timer;
        axpy(length, 2, x, y);
        printf("%g %g\n", dot(length, x, y), timer.seconds());
    }
    Kokkos::finalize();
}

void temporary(int n) {
    for (int t = 0; t < 10; t++)
        Vector x("x", n);
}

void too_wide(int n, Vector x) {
    Kokkos::parallel_for(Kokkos::TeamPolicy<>(n, 4), KOKKOS_LAMBDA(const Team &team) { x(team.team_rank()) += 1; });
}

struct Moments {
    using value_type = double[];
    int value_count = 2;
    void operator()(int i, double *sums) const { sums[0] += i, sums[1] += i * 0.5; }
};
void into_array(int n, double *sums) { Kokkos::parallel_reduce(n, Moments(), sums); }
