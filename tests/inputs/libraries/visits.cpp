// Prints the points that each policy visits, in order.
#include <Kokkos_Core.hpp>

using namespace Kokkos;

template <Iterate Outer, Iterate Inner> void visit() {
    auto two = [](int i, int j) { printf("%d %d\n", i, j); };
    auto three = [](int i, int j, int k) { printf("%d %d %d\n", i, j, k); };
    parallel_for(MDRangePolicy<Rank<2, Outer, Inner>>({1, 2}, {6, 9}), two);
    parallel_for(MDRangePolicy<Rank<2, Outer, Inner>>({0, 0}, {7, 8}, {3, 5}), two);
    parallel_for(MDRangePolicy<Rank<3, Outer, Inner>>({1, 0, 2}, {6, 5, 7}), three);
    parallel_for(MDRangePolicy<Rank<3, Outer, Inner>>({0, 0, 0}, {5, 5, 5}, {4, 3, 2}), three);
}

int main(int argc, char **argv) {
    ScopeGuard guard(argc, argv);
    visit<Iterate::Default, Iterate::Default>();
    visit<Iterate::Left, Iterate::Left>();
    visit<Iterate::Left, Iterate::Right>();
    visit<Iterate::Right, Iterate::Left>();
    parallel_for(TeamPolicy<>(3, AUTO), [](const TeamPolicy<>::member_type &team) {
        parallel_for(TeamThreadRange(team, 1, 4), [&](int j) { printf("%d of %d: %d\n", team.league_rank(), team.league_size(), j); });
    });
    int sum = 7, least = 7, total = 7;
    parallel_reduce("sums", RangePolicy<>(2, 9), [](int i, int &s, int &m) { s += i, m = i < m ? i : m; }, sum, Min<int>(least));
    parallel_scan(5, [](int i, int &s, bool is_final) { s += i, printf("%d %d\n", s, is_final); }, total);
    printf("%d %d %d\n", sum, least, total);
}
