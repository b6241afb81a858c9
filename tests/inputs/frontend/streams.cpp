// run: --set n=1024
#include <fstream>
#include <iostream>
#include <string>

// expect prints: flops=1024 certainty=derived
void prints(int n, const double *a) {
    for (int i = 0; i < n; i++) std::cout << "twice: " << 2 * a[i] << std::endl;
}

// expect saves: footprint_bytes=8192 certainty=derived
void saves(int n, const double *a, std::ofstream &out) { out.write((const char *)a, n * sizeof *a); }

// expect indexes: footprint_bytes=5120 certainty=derived
void indexes(int n, const std::string &text, int *codes) {
    for (int i = 0; i < n; i++) codes[i] = text[i];
}

// expect appends: certainty=assumed
void appends(int n, std::string &all, const std::string &part) {
    for (int i = 0; i < n; i++) all += part;
}

// run: --set n=64 --function prints_a_table --with "order j,i"
// expect prints_a_table: legal=unproved
void prints_a_table(int n, const double *a) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) std::cout << a[j * n + i];
}
