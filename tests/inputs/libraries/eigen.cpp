#include <Eigen/Core>

using namespace Eigen;

void axpy(double a, const VectorXd &x, VectorXd &y) { y += a * x; }

void blend(const ArrayXf &x, const ArrayXf &y, ArrayXf &z) { z = x * y + x; }

double dot(int n, const double *x, const double *y) { return Map<const VectorXd>(x, n).dot(Map<const VectorXd>(y, n)); }

double total(const MatrixXd &a) { return a.sum(); }

void matvec(const MatrixXd &a, const VectorXd &x, VectorXd &y) { y.noalias() = a * x; }

void matmul(const MatrixXd &a, const MatrixXd &b, MatrixXd &c) { c.noalias() += a.transpose() * b; }

double owned(int n) {
    MatrixXd a = MatrixXd::Constant(n, n, 1), b = a + a, c = a * b;
    VectorXd x = VectorXd::Ones(n);
    return (c * x).norm();
}

void moved(int n, const Matrix3d &turn, const Vector3d &shift, Vector3d *points) {
    for (int i = 0; i < n; i++)
        points[i] = turn * points[i] + shift;
}

void fixed(const Matrix<float, 32, 32> &a, const Matrix<float, 32, 32> &b, Matrix<float, 32, 32> &c) { c.noalias() = a * b; }

void stencil(int n, const double *in, double *out) {
    Map<const MatrixXd> a(in, n, n);
    Map<MatrixXd>(out, n, n).block(1, 0, n - 2, n) = a.block(0, 0, n - 2, n) + a.block(2, 0, n - 2, n);
}

double power(int n, const double *elements) {
    VectorXd x = VectorXd::Ones(n), y(n);
    for (int t = 0; t < 10; t++) {
        y = Map<const MatrixXd>(elements, n, n) * x;
        x = y / y.norm();
    }
    return x(0);
}

void iterate(const MatrixXd &a, VectorXd &x, VectorXd &y) {
    for (int t = 0; t < 10; t++) {
        y = a * x;
        x = y / 2;
    }
}

void integers(int n, const int *a, int *c) {
    Map<MatrixXi>(c, n, n).noalias() = Map<const MatrixXi>(a, n, n) * Map<const MatrixXi>(a, n, n);
}
