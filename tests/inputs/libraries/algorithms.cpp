#include <algorithm>
#include <execution>
#include <numeric>
#include <vector>

using std::execution::par;

void axpy(int n, double a, const double *x, double *y) {
    std::transform(std::execution::par_unseq, x, x + n, y, y, [=](double u, double v) { return a * u + v; });
}

void scale(std::vector<float> &v) { std::for_each(par, v.begin(), v.end(), [](float &e) { e *= 2; }); }

double total(int n, const double *x) { return std::reduce(par, x, x + n, 0.0); }

double dot(int n, const double *x, const double *y) { return std::transform_reduce(par, x, x + n, y, 0.0); }

void in_order(int n, double *x) { std::for_each_n(std::execution::seq, x, n, [](double &e) { e += 1; }); }

void in_lanes(int n, double *x) { std::for_each_n(std::execution::unseq, x, n, [](double &e) { e += 1; }); }

void steps(int n, double *x, double *y) {
    for (int t = 0; t < 10; t++) {
        std::fill(par, y, y + n, 1.0);
        std::transform(par, x, x + n, y, x, std::plus<>());
    }
}

void copied(int n, const double *x, double *y) { std::copy(par, x, x + n, y); }

void scanned(int n, const double *x, double *y) { std::inclusive_scan(par, x, x + n, y); }
