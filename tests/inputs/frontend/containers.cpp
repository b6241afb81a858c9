// run: --set 'n=96,v.size()=96,s.size()=48,rows.size()=4,rows[].size()=16,size_=32' -- -std=c++20
#include <algorithm>
#include <array>
#include <complex>
#include <iostream>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

// expect range_for: flops=96 footprint_bytes=768 certainty=derived
double range_for(const std::vector<double> &v) {
    double sum = 0;
    for (double x : v) sum += x;
    return sum;
}

// expect by_value: flops=96 certainty=derived
double by_value(std::vector<double> v) {
    double sum = 0;
    for (std::size_t i = 0; i < v.size(); ++i) sum += v.at(i);
    return sum;
}

// expect through_span: flops=48 footprint_bytes=192 certainty=derived
void through_span(std::span<float> s) {
    for (auto &x : s) x *= 2;
}

// expect nested_vectors: flops=64 certainty=derived
double nested_vectors(const std::vector<std::vector<double>> &rows) {
    double sum = 0;
    for (const auto &row : rows)
        for (double x : row) sum += x;
    return sum;
}

// expect fixed_array: flops=16 certainty=derived loops.0.line=40
double fixed_array(const std::array<double, 16> &a) {
    return std::accumulate(a.begin(), a.end(), 0.0);
}

// expect captured_sum: flops=192 footprint_bytes=768 certainty=derived
double captured_sum(const std::vector<double> &v) {
    double sum = 0;
    std::for_each(v.begin(), v.end(), [&](double x) { sum += x * x; });
    return sum;
}

// expect complex_numbers: flops=768 certainty=derived
std::complex<double> complex_numbers(int n, const std::complex<double> *a, const std::complex<double> *b) {
    std::complex<double> sum;
    for (int i = 0; i < n; ++i) sum += a[i] * b[i];
    return sum;
}

// expect swapped_vectors: flops=480 footprint_bytes=1536 certainty=derived
void swapped_vectors(int n) {
    std::vector<double> now(n, 1.0), next(n);
    for (int t = 0; t < 5; ++t) {
        for (std::size_t i = 0; i < now.size(); ++i) next[i] = 2 * now[i];
        std::swap(now, next);
    }
}

// The vector that it returns takes a line.
// expect copied_and_filled: flops=96 footprint_bytes=1600 certainty=derived
std::vector<double> copied_and_filled(const std::vector<double> &v) {
    std::vector<double> copy = v;
    for (auto it = copy.rbegin(); it != copy.rend(); ++it) *it += 1;
    return copy;
}

// expect pushed_back: flops=192 footprint_bytes=768 certainty=derived
double pushed_back(int n) {
    std::vector<double> made;
    made.reserve(n);
    for (int i = 0; i < n; ++i) made.push_back(0.5 * i);
    return std::accumulate(made.begin(), made.end(), 0.0);
}

// expect grown: flops=192 footprint_bytes=768
double grown(int n) {
    std::vector<double> made;
    for (int i = 0; i < n; ++i) made.push_back(0.5 * i);
    return std::accumulate(made.begin(), made.end(), 0.0);
}

// expect owned: flops=96 footprint_bytes=384 certainty=derived
void owned(int n) {
    auto block = std::make_unique<float[]>(n);
    for (int i = 0; i < n; ++i) block[i] += 1;
    std::cout << "first " << block[0] << std::endl;
}

namespace physics {
struct Field {
    std::size_t size_;
    double *values_;
    void damp();
};

// expect physics::Field::damp: flops=32 certainty=derived
void Field::damp() {
    for (std::size_t i = 0; i < size_; ++i) values_[i] *= 0.9;
}
} // namespace physics

struct Rule {
    virtual double apply(double x) const = 0;
};
struct Halve : Rule {
    double apply(double x) const override { return x / 2; }
};
static void apply_all(const Rule &rule, int n, double *a) {
    for (int i = 0; i < n; ++i) a[i] = rule.apply(a[i]);
}

// expect known_virtual: flops=96 certainty=derived
void known_virtual(int n, double *a) { apply_all(Halve(), n, a); }

// expect with_ranges: flops=96 certainty=derived
void with_ranges(std::vector<double> &v) {
    std::ranges::transform(v, v.begin(), [](double x) { return x + 1; });
}

// Assigning a vector of the same size keeps its block.
// expect assigned_each_step: flops=282 footprint_bytes=1536 certainty=derived
void assigned_each_step(int n) {
    std::vector<double> now(n), next(n);
    for (int t = 0; t < 3; ++t) {
        for (std::size_t i = 1; i + 1 < now.size(); ++i) next[i] = now[i - 1] + now[i + 1];
        now = next;
    }
}

// expect largest_element: flops=1 footprint_bytes=768
double largest_element(int n, const double *a) { return 2 * *std::max_element(a, a + n); }

// expect optional_buffer: flops=96 footprint_bytes=768 certainty=derived
void optional_buffer(int n, double *a) {
    std::unique_ptr<double[]> copy;
    if (n > 500) copy = std::make_unique<double[]>(n);
    for (int i = 0; i < n; i++) {
        if (copy) copy[i] = a[i] * 2;
        a[i] += 1;
    }
}

// expect stays_empty: flops=96 certainty=derived
void stays_empty(int n, double *a) {
    std::vector<double> weights;
    if (n > 500) weights.assign(n, 1.0);
    for (int i = 0; i < n; i++) a[i] += weights.empty() ? 1 : 2 * weights[i];
}

// A limit of -1 becomes the largest size_t, so the loop runs n times.
// expect no_limit: certainty=assumed
void no_limit(int n, double *a) {
    int limit = n > 500 ? 500 : -1;
    for (std::size_t i = 0; i < std::min<std::size_t>(n, limit); i++) a[i] += 1;
}

// The first call does 3 FLOPs more than later ones.
// expect initialises_once: flops=96 certainty=assumed
void initialises_once(int n, double *a, double x) {
    static const double factor = x * x * 3 + 1;
    for (int i = 0; i < n; i++) a[i] *= factor;
}
