void scale(double *a) { for (int i = 0; i < 9000000; i++) a[i] *= 2; }
