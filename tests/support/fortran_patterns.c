#include "tests/support/fortran_patterns.h"

#include "models/base/vec.h"

#define DO "do $v = $l, $h\n"
#define END "\nend do"
#define EACH_J(bounds, counting) "{do j = " bounds "; " counting "; end do; }"
#define SPARE(count) "{call touch(spare(1:" count "), 0); }"
#define BLOCK(declaration, text) "block\n" declaration "\n" text "\nend block"
#define HEAP(bounds) "real(8), allocatable :: t(" bounds ")"

static const Pattern loops[] = {
    {60, .text = DO "$B" END},
    {8, .text = "do $v = $l, $h, $k\n$B" END},
    {8, .text = "do $v = $h, $l, -1\n$B" END},
    {6, .text = "do $v = $h, $l, -$k\n$B" END},
    {3, .text = "do $v = $l, $h, m\n$B" END},
    {2, .text = "do $v = $h, $l, -m\n$B" END},
    {2, .text = "do 1$u $v = $l, $h\n$B\n1$u continue"},
    {2, .text = BLOCK("integer(8) :: k$u", "do k$u = $l, $h\n$v = int(k$u)\n$B" END)},
    {2, .text = BLOCK("integer :: k$u", "do k$u = -($h), -($l)\n$v = -k$u\n$B" END)},
    {3, .text = BLOCK("integer :: k$u", "do k$u = $l, $h, $k\ndo $v = k$u, min(k$u + $k - 1, $h)\n$B" END END)},
    {2, .text = BLOCK("integer :: k$u", "k$u = $h\ndo $v = $l, k$u\nk$u = k$u - 1\n$B" END)},
    {2, .text = BLOCK("integer :: k$u", "k$u = 0\n" DO "k$u = k$u + 1\n[$x(k$u)] = s\n$B" END)},
    {2, .text = DO "$B" END "\n[$x($v)] = s"},
    {5, .text = "$v = $l\ndo while ($v <= $h)\n$B\n$v = $v + 1" END},
    {2, .text = "$v = $h\ndo while ($v >= $l)\n$B\n$v = $v - $k" END},
    {2, .text = "$v = 1\ndo while ($v < $h)\n$B\n$v = 2*$v" END},
    {2, .text = "$v = $h\ndo while ($v > 0)\n$B\n$v = $v/2" END},
    {2, .text = "$v = $l\ndo\n$B\n$v = $v + 1\nif ($v > $h) exit" END},
    {2, .text = "$v = $l\n1$u if ($v <= $h) then\n$B\n$v = $v + 1\ngoto 1$u\nend if"},
    {3, .text = DO "$B\nif ($v == m) exit" END},
    {3, .text = DO "if (mod($v, $k) == 1) cycle\n$B" END},
    {2, .text = "o$u: " DO "$B\ndo j = 1, n\n[1|$a(j, $v)] = $a(j, $v) + s\nif (j >= $v) cycle o$u" END END " o$u",
     .inner_loops = 1},
};

static const Pattern scopes[] = {
    {3, .text = "if ($v > m) then\n$B\nend if"},
    {3, .text = "if (mod($v, $k) == 0) then\n$B\nelse\n$C\nend if"},
    {2, .text = "if ($v < $k .or. $w >= m) then\n$B\nelse if ($v /= $w) then\n$C\nend if"},
    {2, .text = "if (modulo($v - m, $k) == 1 .and. .not. $w > n - 3) then\n$B\nend if"},
    {1, .text = "if (($v > m) .neqv. ($w > $k)) then\n$B\nend if"},
    {2, .text = "select case ($v)\ncase (1, 3, 9:12)\n$B\ncase (20:)\n$C\nend select"},
};

static const Pattern statements[] = {
    /* Elements. */
    {20, .text = "[2|$x($i)] = [$y($j)]*s + [$z($i)]"},
    {20, .text = "[1|$a($v, $w)] = [$b($w, $v + 1)] + [$x($i)]"},
    {10, .text = "s = s + [2|$a($v + $k, $w)]*[$x($i)]"},
    {4, .text = "[5|$x($i)] = [$y($i)]**3 - sqrt(abs([$z($j)]))/s"},
    {3, .text = "[1|$x($i)] = max([$y($i)], s)*real([$e($v)], 8)"},
    {3, .text = "[1|$x($i)] = merge(s, 3d0, $v > m)*[$y($j)]"},
    {4, .text = "[8|$c($i)] = $c($i) + [$d($j)]*conjg([$d($i)])"},
    {3, .text = "[3|$c($i)] = s*[$d($j)] + [$x($v)]"},
    {2, .text = "[3|$x($i)] = real([$c($i)])**2 + aimag($c($i))**2"},
    {4, .text = "{call touch($p($i)%x, 2); call touch($p($j)%z, 0); }$p($i)%x = $p($i)%x + s*$p($j)%z"},
    {2, .text = "[$p($i)] = [$p($j)]"},
    /* Array syntax. */
    {8, .text = "[2|$x($s)] = [$y($s)] + s*[$z(1:$n)]"},
    {4, .text = "[2|$*x] = $*x + s*[$*y]"},
    {3, .text = "[1|$*a] = [$*b]*s"},
    {2, .text = "[$*x] = [$*y]"},
    {3, .text = "[$a($s, $v)] = 0"},
    {4, .text = "[1|$a($v, $s)] = [$b($s, $w)] - [$x($s)]"},
    {3, .text = "[2|$a(2:m, 2:$v)] = s*([$b(1:m - 1, 2:$v)] + [$b(3:m + 1, 1:$v - 1)])"},
    {3, .text = "[1|$a(1:n, $v + 1)] = $a(1:n, $v + 1) + [$a(1:n, $v)]"},
    {2, .text = "[1|$x($s)] = $x($s)*s"},
    {1, .text = "[1|$x(n + 1:2*n)] = s*[$x(1:n)]"},
    {2, .text = "[1|$x(1:$h)] = s*[$x($k:$h + $k - 1)]"},
    {2, .text = SPARE("n") "[1|$x(2:n + 1)] = [$x(1:n)] + [$x(3:n + 2)]"},
    {1, .text = SPARE("n") "[1|$x(n:1:-1)] = s*$x(1:n)"},
    {1, .text = SPARE("m*m") "[1|$a(1:m, 1:m)] = $a(1:m, 1:m) + transpose($a(1:m, 1:m))"},
    {2, .text = "[6|$c($s)] = $c($s)*[$d($s)]"},
    {2, .text = "[5|$c($s)] = 2*[$d($s)]/s + 1"},
    {1, .text = "[6|$c($s)] = [$d($s)]**2"},
    {1, .text = "[3|$c($s)] = 1 - [$d($s)]*[$x($s)]"},
    {1, .text = "[6|$c($s)] = (0d0, 1d0)*[$d($s)]"},
    {2, .text = "[1|$p($s)%y] = [$p($s)%x]*[$x($s)]"},
    {2, .text = "[1|$x(1:m)] = s*(/(real(j, 8), j = 1, m)/)"},
    {2, .text = "associate (q => $a($s, $v))\n[1|q] = q*s\nend associate"},
    {2, .text = "! rafter: taken=1\nwhere ([$e($s)] == 0) [1|$x($s)] = s*[$y($s)]"},
    {1, .text = "! rafter: taken=1\nwhere ([$e($s)] == 0)\n$x($s) = s*$y($s)\nelsewhere\n$x($s) = s + $y($s)\n"
                "end where{; call touch($x($s), 1); call touch($y($s), 0)}"},
    /* Loops with no order. */
    {4, .text = "do concurrent (j = $l:$h)\n[2|$a(j, $v)] = [$x(j + 1)]*s + [$b($w, j)]" END, .inner_loops = 1},
    {3, .text = "do concurrent (k = 1:m, j = $h:$l:-$k)\n[1|$a(j, k)] = [$b(j, k)] + s" END, .inner_loops = 2},
    {2, .text = "{}do concurrent (k = 1:m, j = 1:n, j > k)\n[1|$a(j, k)] = [$b(j, k)] + s" END, .inner_loops = 2},
    {3,
     .text = EACH_J("$l, $h", "call touch($x(j), 1); call touch($a(j, j), 0)") "forall (j = $l:$h) $x(j) = s*$a(j, j)"},
    {2, .text = EACH_J("1, m", "call touch($a(1:$v, j), 1)") "forall (k = 1:m, j = 1:$v) $a(j, k) = $a(j, k) + s"},
    {1, .text = SPARE("n") "{call touch($x(1:n), 1); call touch($x(n + 1), 0); }forall (j = 1:n) $x(j + 1) = s*$x(j)"},
    {1, .text = EACH_J("1, m", "call touch($a(1:j, j), 1)") "forall (j = 1:m) $a(1:j, j) = s*$a(1:j, j)"},
    {1, .text = SPARE("n*m") "{call touch($a(1:n, 1:m), 1); call touch($a(1:n, m + 1), 0); }forall (j = 1:m) $a(1:n, j "
                             "+ 1) = s*$a(1:n, j)"},
    /* Intrinsics. A sum of k terms is k additions. */
    {3, .text = "s = sum([1|$a($s, 1:$k)])"},
    {3, .text = "s = sum([2|$x($s)]*[$y($s)])"},
    {3, .text = "s = dot_product([2|$a($v, $s)], [$x($s)])"},
    {2, .text = "[$c($v)] = dot_product([8|$d($s)], [$c($s)])"},
    {1, .text = "s = product([1|$x($s)])"},
    {2, .text = "s = max(maxval([$x($s)]), minval(abs([$*y])))"},
    {1, .text = "{call work(1); }s = norm2([2|$x($s)])"},
    {1, .text = "[$e(2*n + 9)] = count([$x($s)] > s) + maxloc([$y($s)], 1)"},
    {2, .text = "[$x(1:m)] = sum([1|$a($s, 1:m)], dim=1)"},
    {1, .text = "[$x(1:n)] = sum([1|$a(1:n, $s)], dim=2)"},
    {2, .text = "[$x(1:m)] = matmul([2|$a(1:m, 1:$v)], [$y(1:$v)])"},
    {2, .text = "{call work(2*m*$k*$v); }[$a(1:m, 1:$k)] = matmul([$b(1:m, 1:$v)], [$b(1:$v, 2:$k + 1)])"},
    {2, .text = "[$a(1:m, $s)] = transpose([$b($s, 1:m)])"},
    {1, .text = "{call work(2*m*$k*$v); }[$a(1:m, 1:$k)] = matmul(transpose([$b(1:$v, 1:m)]), [$b(1:$v, 2:$k + 1)])"},
    {1, .text = "[$c(1:m)] = matmul([4|$a(1:m, 1:$v)], [$d(1:$v)])"},
    {1, .text = "[$c($v)] = dot_product([4|$x($s)], [$d($s)])"},
    {1, .text = SPARE("n") "[$x(1:n)] = (/[$y(2:n)], [$z($v)]/)"},
    {1, .text = BLOCK(HEAP(":"), "{call touch($x(1:m), 0); call touch(spare(1:m*(m + 1)/2), 0); }t = (/($x(1:j), j = "
                                 "1, m)/){; call place(14, t)}\ns = sum([1|t])")},
    {1, .text = "[$a(1:m, 1:$v)] = spread([$x(1:m)], 2, $v)"},
    {1, .text = "[$x(1:n)] = cshift([$y(1:n)], $k)"},
    {1, .text = "{call touch($y($k + 1:n), 0); }[$x(1:n)] = eoshift($y(1:n), $k)"},
    /* Work space. */
    {2, .text = BLOCK(HEAP(":"), "allocate (t(-$k:n)){; call place(0, t)}\n[t] = s\n[1|$x(1:n)] = s*t(1:n)\n"
                                 "deallocate (t)")},
    {1, .text = BLOCK(HEAP(":"), "t = s*[1|$x(1:n)]{; call place(0, t)}\ns = sum([1|t])")},
    /* Calls. */
    {3, .text = "call axpy($h, s, $x(1:$h), $y(2:$h + 1))"},
    {2, .text = "call axpy(m, s, $a(2:m + 1, $w), $x(1:m))"},
    {1, .text = "{call touch($a($v, 1:n), 0); call touch($x(1:n), 2); }" SPARE(
            "n") "s = untouched_dot(n, $a($v, 1:n), $x(1:n))"},
    {3, .text = "call scale_by($a($v, $s), s)"},
    {2, .text = "call scale_by($x($s), s, $y($s))"},
    {2, .text = "call smooth($a(1:m, $s), $b(2:m + 1, $s))"},
    {2, .text = "[2|$x($s)] = affine([$y($s)], s)"},
    {2, .text = "s = total($x($s))"},
    {1, .text = "call move($p($s), s)"},
};

static const Pattern subscripts[] = {
    {10, .text = "$v"},        {4, .text = "$v + $k"},        {3, .text = "$v + $w"},
    {2, .text = "2*$v"},       {2, .text = "n + 8 - $v"},     {1, .text = "($v + 1)/2"},
    {1, .text = "min($v, m)"}, {1, .text = "mod($v, m) + 1"}, {1, .text = "abs($v - m) + 1"},
};

const PatternTable fortran_loops = {loops, COUNT_OF(loops)}, fortran_scopes = {scopes, COUNT_OF(scopes)},
                   fortran_statements = {statements, COUNT_OF(statements)},
                   fortran_subscripts = {subscripts, COUNT_OF(subscripts)};

#define PASSED .in_caller = "$T :: $N($F)", .is_argument = true
#define HOLDER "type holds_$N\ninteger :: before\n$T, allocatable :: q($D)\nend type"

const StoragePattern fortran_storages[] = {
    {5, .in_routine = "$T :: $N($E)", PASSED},
    {3, .in_routine = "$T :: $N($Z)", PASSED, .has_no_shape = true},
    {4, .in_routine = "$T :: $N($S)", PASSED, .needs_shape = true},
    {1, .in_routine = "$T, contiguous :: $N($S)", PASSED, .needs_shape = true},
    {2, .in_routine = "$T, allocatable :: $N($D)", .in_caller = "$T, allocatable :: $N($D)",
     .before_call = "allocate ($N($F))", .is_argument = true, .needs_shape = true, .needs_bounds = true},
    {2, .in_routine = "$T, pointer :: $N($D)", .in_caller = "$T, pointer :: $N($D)", .before_call = "allocate ($N($F))",
     .is_argument = true, .may_alias = true, .needs_shape = true, .needs_bounds = true},
    {2, .in_routine = "$T, allocatable :: $N($D)", .start = "allocate ($N($E))"},
    {1, .in_routine = "$T, pointer :: $N($D)", .start = "allocate ($N($E))", .may_alias = true},
    {1, .in_module = "$T, target :: under_$N($F)", .in_routine = "$T, pointer :: $N($D)", .start = "$N => under_$N",
     .may_alias = true},
    {1, .in_routine = "$T :: $N($E)"},
    {2, .in_module = "$T :: $N($F)"},
    {2, .in_module = "$T, allocatable :: $N($D)", .before_call = "allocate ($N($F))", .needs_shape = true,
     .needs_bounds = true},
    {2, .in_routine = "$T :: $N($F)\nreal(8) :: before_$N(16)\ncommon /$U_$N/ before_$N, $N"},
    {2, .in_module = HOLDER, .in_routine = "type(holds_$N) :: $N", .in_caller = "type(holds_$N) :: $N",
     .before_call = "allocate ($N%q($F))", .reference = "$N%q", .is_argument = true, .needs_shape = true,
     .needs_bounds = true},
    {1, .in_module = HOLDER, .in_routine = "type(holds_$N) :: $N", .start = "allocate ($N%q($E))", .reference = "$N%q"},
    {1, .in_module = "type holds_$N\nreal(8) :: before(8)\n$T :: q($F)\nend type", .in_routine = "type(holds_$N) :: $N",
     .in_caller = "type(holds_$N) :: $N", .reference = "$N%q", .is_argument = true},
};
const size_t fortran_storage_count = COUNT_OF(fortran_storages);

const char fortran_helpers[] = "module helpers\n"
                               "use points\n"
                               "{use counter}\n"
                               "contains\n"
                               "subroutine axpy(n, s, x, y)\n"
                               "real(8) :: s, x(n), y(0:*)\n"
                               "do i = 1, n\n"
                               "[2|y(i - 1)] = y(i - 1) + s*[x(i)]\n"
                               "end do\n"
                               "end subroutine\n"
                               "real(8) function untouched_dot(n, x, y)\n"
                               "real(8), intent(in) :: x(n), y(n)\n"
                               "untouched_dot = dot_product(x, y)\n"
                               "end function\n"
                               "subroutine scale_by(x, s, plus)\n"
                               "real(8) :: x(-1:), s\n"
                               "real(8), optional :: plus(:)\n"
                               "do i = lbound(x, 1), size(x) + lbound(x, 1) - 1\n"
                               "[1|x(i)] = s*x(i)\n"
                               "end do\n"
                               "if (present(plus)) then\n"
                               "[1|x] = x + [plus]\n"
                               "end if\n"
                               "end subroutine\n"
                               "subroutine smooth(a, b)\n"
                               "real(8) :: a(0:, :), b(:, :)\n"
                               "do j = 1, ubound(a, 2)\n"
                               "do i = 1, ubound(a, 1)\n"
                               "[1|a(i, j)] = [b(i, j)] + [b(i + 1, j)]\n"
                               "end do\n"
                               "end do\n"
                               "end subroutine\n"
                               "elemental real(8) function affine(x, s)\n"
                               "real(8), intent(in) :: x, s\n"
                               "affine = s*x + s\n"
                               "end function\n"
                               "function total(x) result(s)\n"
                               "real(8) :: x(:), s\n"
                               "s = sum([1|x])\n"
                               "end function\n"
                               "subroutine move(p, s)\n"
                               "type(point) :: p(:)\n"
                               "real(8) :: s\n"
                               "[2|p%x] = p%x + s*[p%z]\n"
                               "end subroutine\n"
                               "end module\n";
