"""Prints the coefficients of the Mills ratio in src/exec/simd/normal.inc."""

import mpmath

CENTRE = 5
TERMS = 24


def scaled_ratio(t: mpmath.mpf) -> mpmath.mpf:
    """(z + CENTRE) Φ(-z) / φ(z), where t = (z - CENTRE) / (z + CENTRE)."""
    if t == 1:
        return mpmath.mpf(1)
    z = CENTRE * (1 + t) / (1 - t)
    return (z + CENTRE) * mpmath.ncdf(-z) / mpmath.npdf(z)


def main() -> None:
    mpmath.mp.dps = 50
    coefficients, error = mpmath.chebyfit(scaled_ratio, [-1, 1], TERMS, error=True)
    assert error < 1e-16, error
    print(", ".join(repr(float(c)) for c in reversed(coefficients)))


if __name__ == "__main__":
    main()
