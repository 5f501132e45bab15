/* Several files as one table. */
#include "reading.h"

Test(several, a_file_may_have_only_rows_of_weight_zero)
{
    assert_reads("x,w,y\n1,0,2\n\fx,w,y\n3,4,5\n", "x=3 -> y=5 * w=4", .label = "y", .weight = "w");
}

Test(several, files_may_differ_in_dialect_and_header)
{
    assert_reads("x,y\n1.5,a\n\fReport\nX;Y\r\n2.5;b\r\n\f3.5\ta\n", "X=1.5,2.5,3.5 -> Y~a,b,a",
                 .label = "y");
    assert_reads("3.5\ta\n\fx,y\n1.5,a\n", "x=3.5,1.5 -> y~a,a", .label = "y");
    assert_reads("b,v\nc,w\n\fc,y\na,u\n", "c~b,c,a -> y~v,w,u", .label = "y");
}

Test(several, files_without_rows_add_nothing)
{
    assert_reads("\fx,y\n\fx,y\n1,2\n\f,\n", "x=1 -> y=2", .label = "y");
    assert_reads("x,y\n\f1,2\n", "x=1 -> y=2", .label = "1");
    assert_refused("\f\n", "b is empty, like the files before it", .label = "y");
    assert_refused("x,y\n\fx,y\n", "a and the other files have no data rows", .label = "y");
}

Test(several, kinds_are_judged_from_all_rows)
{
    assert_reads("c,y\n1,0\n\fc,y\nb,1\n", "c~1,b -> y=0,1", .label = "y");
    assert_reads("c,y\n,0\n\fc,y\nb,1\n", "c~?,b -> y=0,1", .label = "y");
    assert_reads("x\ty\n1,234\t0\n\fx\ty\n0,5\t1\n", "x=1.234,0.5 -> y=0,1", .label = "y");
    assert_reads("1,2,\n\f3,4,5\n", "=2,4 =?,5 -> =1,3", .label = "0");
    assert_refused(repeat("x,y\noops,1\n\fx,y\n", "%zu,0\n", 20, ""),
                   "a, line 2, column \"x\": \"oops\" is not a number", .label = "y");
    assert_refused(repeat("x,y\n", "%zu,0\n", 20, "\fx,y\n\noops,1\n"),
                   "b, line 3, column \"x\": \"oops\" is not a number", .label = "y");
}

Test(several, columns_in_another_order_give_one_order_whichever_file_is_first)
{
    assert_reads("x,z,y\n1,2,3\n\fz,y,x\n5,6,4\n", "x=1,4 z=2,5 -> y=3,6", .label = "y");
    assert_said("warning: b has its columns in another order than a, whose order the model takes");
    assert_reads("z,y,x\n5,6,4\n\fx,z,y\n1,2,3\n", "x=4,1 z=5,2 -> y=6,3", .label = "y");
    assert_misused("z,y,x\n5,6,4\n\fx,z,y\n1,2,3\n", "give `label` the column's name",
                   .label = "1");
    assert_refused("x,z,y\n1,2,3\n\fz,y,x\n5,6,4\n\f7,8,9\n", "c has no header", .label = "y");
}

Test(several, files_must_agree)
{
    assert_refused("x,y\n1,2\n\fx,z,y\n1,2,3\n", "a has no column \"z\", which b has",
                   .label = "y");
    assert_refused("x,z,y\n1,2,3\n\fx,y\n1,2\n", "b has no column \"z\", which a has",
                   .label = "y");
    assert_refused("1,2\n\f4,5,7\n", "a has 2 columns, but b has 3", .label = "0");
    assert_refused("x,y\n1,2\n\f1 0:1\n", "a is delimited text, but b is LibSVM", .label = "y");
}

Test(several, a_guessed_header_is_doubted_where_another_file_has_none)
{
    static const char text[] = "12,red,yes\nA1,red,no\n\fC9,pink,yes\n12,red,no\n15,blue,yes\n";
    assert_refused(text, "b, line 1 may be a header or data, since a has no header", .label = "2");
    assert_refused("C9,pink\n12,red\n\f15,blue\n", "a, line 1 may be a header or data",
                   .label = "1", .categorical = "0");
    assert_reads(text, "~12,A1,C9,12,15 ~red,red,pink,red,blue -> ~yes,no,yes,no,yes", .label = "2",
                 .header = RT_HEADER_NO);

    static const char parts[] = "x0,c,y\n1,u,2\n\f3,v,4\n";
    assert_reads(parts, "x0=1,3 c~u,v -> y=2,4", .label = "2");
    assert_said("warning: a, line 1 is read as a header, though b has none");
    assert_reads(parts, "x0=1,3 c~u,v -> y=2,4", .label = "y");
    assert_no_warning();
}
