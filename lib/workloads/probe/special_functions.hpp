// Special functions of a complex argument, which the standard library lacks.
#pragma once

#include <complex>

namespace gpukit::tables::special {

using Complex = std::complex<double>;

// Each is good to about 12 digits, for a real part up to 40 and an imaginary part up to 4 in size.
// The order is 0 or 1.

Complex erf(Complex z);
Complex erfcx(Complex z);
Complex bessel_j(int order, Complex z);
Complex bessel_i(int order, Complex z);

// These need a real part of 1/8 or more.

double expint1(double x);
Complex bessel_y(int order, Complex z);
Complex bessel_k(int order, Complex z);
Complex hankel(int kind, int order, Complex z);

}  // namespace gpukit::tables::special
