// Wraps Kokkos's own header, and replaces its dispatch with the loops that a policy stands for on a host. Views,
// policies, reducers and the ranges within a team stay Kokkos's, and so does any call that has no form here.
#pragma once

#define parallel_for own_parallel_for
#define parallel_reduce own_parallel_reduce
#define parallel_scan own_parallel_scan
#define deep_copy own_deep_copy
#include_next <Kokkos_Core.hpp>
#undef parallel_for
#undef parallel_reduce
#undef parallel_scan
#undef deep_copy

#include <rafter_markers.hpp>

namespace Kokkos {
namespace StandIn {

// Of the overloads that fit, the one with the highest preference is taken.
template <int N> struct Prefer : Prefer<N - 1> {};
template <> struct Prefer<0> {};
template <bool Holds> using If = std::enable_if_t<Holds, int>;

template <class Space> constexpr int sharing() {
#ifdef KOKKOS_ENABLE_SERIAL
    if (std::is_same<Space, Serial>::value)
        return 0;
#endif
    return rafter_marker::shared;
}

template <class Tag, class F, If<std::is_void<Tag>::value> = 0, class... Args> void apply(const F &f, Args &&...args) {
    f(args...);
}

template <class Tag, class F, If<!std::is_void<Tag>::value> = 0, class... Args> void apply(const F &f, Args &&...args) {
    f(Tag(), args...);
}

// Each `iterate` calls `f` for all the points of a policy, with `more` after their indices.

template <class... P, class F, class... More>
void iterate(const RangePolicy<P...> &policy, int how, const F &f, More &...more) {
    using Policy = RangePolicy<P...>;
    auto body = [&] {
        for (auto i = policy.begin(), end = policy.end(); i < end; ++i)
            apply<typename Policy::work_tag>(f, i, more...);
    };
    rafter_marker::loops(body, how | sharing<typename Policy::execution_space>(), 1);
}

template <class N, class F, If<std::is_integral<N>::value> = 0, class... More>
void iterate(const N &count, int how, const F &f, More &...more) {
    using Space = typename Impl::FunctorPolicyExecutionSpace<F, void>::execution_space;
    iterate(RangePolicy<Space>(0, count), how, f, more...);
}

// The steps below `rank` are the loops over tiles, and the rest those within one. Tiles that change no order get no
// loop.
template <class Policy, class Visit, class Dimensions = std::make_index_sequence<Policy::rank>> struct Tiling;
template <class Policy, class Visit, size_t... D> struct Tiling<Policy, Visit, std::index_sequence<D...>> {
    static constexpr int rank = Policy::rank;
    static constexpr bool outer_is_right = int(Policy::outer_direction) == int(Iterate::Right);
    static constexpr bool inner_is_right = int(Policy::inner_direction) == int(Iterate::Right);
    template <int N> using Step = std::integral_constant<int, N>;
    const Policy &policy;
    const Visit &visit;
    int64_t first[rank], end[rank], at[rank];

    static constexpr int dimension(int level, bool is_right) { return is_right ? level : rank - 1 - level; }

    // The second is how Kokkos chooses the innermost tile.
    bool has_one_tile(int d) const {
        const typename Policy::index_type length = policy.m_upper[d] - policy.m_lower[d];
        return rafter_marker::always(policy.m_tile[d] >= int64_t(length)) ||
               rafter_marker::always(policy.m_tile[d] == std::max<int>(length, 1));
    }

    void run(Step<2 * rank>) { visit(typename Policy::index_type(at[D])...); }

    template <int N, If<(N < rank)> = 0> void run(Step<N>) {
        constexpr int d = dimension(N, outer_is_right);
        const int64_t lower = policy.m_lower[d], upper = policy.m_upper[d], tile = policy.m_tile[d];
        if (has_one_tile(d) || (N == 0 && rank == 2 && outer_is_right == inner_is_right && has_one_tile(1 - d))) {
            first[d] = lower;
            end[d] = upper;
            return run(Step<N + 1>());
        }
        for (int64_t k = 0, tiles = (upper - lower + tile - 1) / tile; k < tiles; ++k) {
            first[d] = lower + k * tile;
            end[d] = first[d] + tile < upper ? first[d] + tile : upper;
            run(Step<N + 1>());
        }
    }

    template <int N, If<(N >= rank && N < 2 * rank)> = 0> void run(Step<N>) {
        constexpr int d = dimension(N - rank, inner_is_right);
        for (int64_t i = first[d], stop = end[d]; i < stop; ++i) {
            at[d] = i;
            run(Step<N + 1>());
        }
    }
};

template <class... P, class F, class... More>
void iterate(const MDRangePolicy<P...> &policy, int how, const F &f, More &...more) {
    using Policy = MDRangePolicy<P...>;
    auto visit = [&](auto... i) { apply<typename Policy::work_tag>(f, i..., more...); };
    Tiling<Policy, decltype(visit)> tiling{policy, visit};
    rafter_marker::loops([&] { tiling.run(std::integral_constant<int, 0>()); },
                         how | sharing<typename Policy::execution_space>(), Policy::rank - 1);
}

// Each team has one thread, as by default on a host.
template <class... P, class F, class... More>
void iterate(const TeamPolicy<P...> &policy, int how, const F &f, More &...more) {
    using Policy = TeamPolicy<P...>;
    Impl::HostThreadTeamData alone;
    auto body = [&] {
        for (int team = 0, teams = policy.league_size(); team < teams; ++team)
            apply<typename Policy::work_tag>(f, typename Policy::member_type(alone, team, teams), more...);
    };
    how |= rafter_marker::always(policy.team_size() <= 1) ? 0 : rafter_marker::approximate;
    rafter_marker::loops(body, how | sharing<typename Policy::execution_space>(), 1);
}

template <class Policy, class F>
using IfIterable = decltype(iterate(std::declval<const Policy &>(), 0, std::declval<const F &>()), 0);
template <class Label> using IfLabel = If<std::is_convertible<Label, std::string>::value>;

// Where a reduction leaves its result: in a reducer, a View of one number, or a variable.

template <class R, class = typename R::reducer> auto &result_of(Prefer<2>, R &reducer) { return reducer.reference(); }
template <class V, If<is_view<std::decay_t<V>>::value &&int(V::rank) == 0> = 0> auto &result_of(Prefer<1>, V &view) {
    return view();
}
template <class T, If<!std::is_array<T>::value && !std::is_pointer<T>::value && !is_view<std::decay_t<T>>::value> = 0>
T &result_of(Prefer<0>, T &variable) {
    return variable;
}
template <class R> using Reduced = std::decay_t<decltype(result_of(Prefer<2>(), std::declval<R &>()))>;

template <class F, class R, class T, class = typename R::reducer>
void start(Prefer<2>, const F &, const R &reducer, T &value) {
    reducer.init(value);
}
template <class F, class R, class T>
auto start(Prefer<1>, const F &f, const R &, T &value) -> decltype(f.init(value), void()) {
    f.init(value);
}
template <class F, class R, class T> void start(Prefer<0>, const F &, const R &, T &) {}

template <class F, class T> auto finish(Prefer<1>, const F &f, T &value) -> decltype(f.final(value), void()) {
    f.final(value);
}
template <class F, class T> void finish(Prefer<0>, const F &, T &) {}

template <class Policy, class F, class... R>
void reduce_into(const Policy &policy, const F &f, R &...results, Reduced<R>... accumulator) {
    (void)std::initializer_list<int>{(start(Prefer<2>(), f, results, accumulator), 0)...};
    iterate(policy, 0, f, accumulator...);
    (void)std::initializer_list<int>{
        (finish(Prefer<1>(), f, accumulator), result_of(Prefer<2>(), results) = accumulator, 0)...};
}

// The patterns

template <class Policy, class F, IfIterable<Policy, F> = 0, class... Label>
void for_each(Prefer<1>, Policy &&policy, F &&f, Label &&...) {
    iterate(policy, 0, f);
}
template <class... Args> void for_each(Prefer<0>, Args &&...args) { own_parallel_for(std::forward<Args>(args)...); }
template <class Label, IfLabel<Label> = 0, class... Args> void for_each(Prefer<2>, Label &&, Args &&...args) {
    for_each(Prefer<1>(), std::forward<Args>(args)...);
}

template <class Policy, class F, class... R, IfIterable<Policy, F> = 0, If<(sizeof...(R) > 0)> = 0>
auto reduce(Prefer<1>, Policy &&policy, F &&f, R &&...results)
    -> decltype(std::initializer_list<int>{(Reduced<R>(), 0)...}, void()) {
    reduce_into<Policy, F, std::remove_reference_t<R>...>(policy, f, results..., Reduced<R>()...);
}
template <class... Args> void reduce(Prefer<0>, Args &&...args) { own_parallel_reduce(std::forward<Args>(args)...); }
template <class Label, IfLabel<Label> = 0, class... Args> void reduce(Prefer<2>, Label &&, Args &&...args) {
    reduce(Prefer<1>(), std::forward<Args>(args)...);
}

template <class F, class I, class T, class Final> T scanned(void (F::*)(I, T &, Final) const);

// One thread makes only the final pass.
template <class Policy, class F, IfIterable<Policy, F> = 0, class T = decltype(scanned(&std::decay_t<F>::operator())),
          class... Total>
auto scan(Prefer<1>, Policy &&policy, F &&f, Total &...total)
    -> decltype(std::initializer_list<T *>{&total...}, void()) {
    using Space = typename Impl::FunctorPolicyExecutionSpace<std::decay_t<F>, std::decay_t<Policy>>::execution_space;
    T value = T();
    const bool is_final = true;
    start(Prefer<1>(), f, f, value);
    iterate(policy, sharing<Space>() ? rafter_marker::approximate : 0, f, value, is_final);
    (void)std::initializer_list<int>{(total = value, 0)...};
}
template <class... Args> void scan(Prefer<0>, Args &&...args) { own_parallel_scan(std::forward<Args>(args)...); }
template <class Label, IfLabel<Label> = 0, class... Args> void scan(Prefer<2>, Label &&, Args &&...args) {
    scan(Prefer<1>(), std::forward<Args>(args)...);
}

// Copies go in the order of the destination's layout.

template <class V, class Visit, class... I, If<sizeof...(I) == size_t(V::rank)> = 0>
void each_element(const V &, const Visit &visit, I... i) {
    visit(i...);
}
template <class V, class Visit, class... I, If<sizeof...(I) < size_t(V::rank)> = 0>
void each_element(const V &view, const Visit &visit, I... i) {
    constexpr bool is_left = std::is_same<typename V::array_layout, LayoutLeft>::value;
    for (size_t k = 0, count = view.extent(is_left ? V::rank - 1 - sizeof...(I) : sizeof...(I)); k < count; ++k)
        if (is_left)
            each_element(view, visit, k, i...);
        else
            each_element(view, visit, i..., k);
}

template <class V, class Visit> void copy_into(const V &to, bool keeps_layout, const Visit &visit) {
    int how =
        keeps_layout && !std::is_same<typename V::array_layout, LayoutStride>::value ? 0 : rafter_marker::approximate;
    rafter_marker::loops([&] { each_element(to, visit); }, how | sharing<typename V::execution_space>(), 1);
}

template <class T, class... P, class U, class... Q>
void copy(Prefer<1>, const View<T, P...> &to, const View<U, Q...> &from) {
    using Layout = typename View<T, P...>::array_layout;
    if (!rafter_marker::always((const void *)to.data() == from.data()))
        copy_into(to, View<T, P...>::rank < 2 || std::is_same<Layout, typename View<U, Q...>::array_layout>::value,
                  [&](auto... i) { to(i...) = from(i...); });
}
template <class T, class... P, class U, If<std::is_arithmetic<U>::value> = 0>
void copy(Prefer<1>, const View<T, P...> &to, const U &value) {
    const typename View<T, P...>::value_type filler = value;
    copy_into(to, true, [&](auto... i) { to(i...) = filler; });
}
template <class T, If<!std::is_class<T>::value> = 0, class U, class... Q>
void copy(Prefer<1>, T &to, const View<U, Q...> &from) {
    to = from();
}
template <class... Args> void copy(Prefer<0>, const Args &...args) { own_deep_copy(args...); }
template <class Space, If<is_execution_space<Space>::value> = 0, class To, class From>
void copy(Prefer<2>, const Space &, To &to, const From &from) {
    StandIn::copy(Prefer<1>(), to, from);
}

} // namespace StandIn

template <class... Args> void parallel_for(Args &&...args) {
    StandIn::for_each(StandIn::Prefer<2>(), std::forward<Args>(args)...);
}
template <class... Args> void parallel_reduce(Args &&...args) {
    StandIn::reduce(StandIn::Prefer<2>(), std::forward<Args>(args)...);
}
template <class... Args> void parallel_scan(Args &&...args) {
    StandIn::scan(StandIn::Prefer<2>(), std::forward<Args>(args)...);
}
template <class... Args> void deep_copy(Args &&...args) { StandIn::copy(StandIn::Prefer<2>(), args...); }

} // namespace Kokkos
