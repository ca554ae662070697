package dev.rowmajor.kernels.lang;

import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.op.Attributes;
import java.util.regex.Pattern;

/** One definition under other names and for other row lengths, which must all compile alike. */
public final class Variants {
  /** What every name of {@link #renamed} contains. */
  public static final String MARK = "zq";

  private static final String SOURCE =
      """
      def @f(float(@N) @X, int32(@L) @Ids, float(@V, @D) @Table, float(@K, @D) @W) -> (@Y, @S, @H) {
        @top max=! @X(@i) # @comment
        @Y(@i) = @e * @e / @N where @e = @X(@i) - @top
        @S(@i) = @i > 1 ? @X(@i - 2) : 0 where @i in 0:@N
        @Bag(@d) +=! @Table(@Ids(@l), @d)
        @H(@k) +=! @Bag(@d) * @W(@k, @d)
      }
      """;

  private Variants() {}

  public static Graph original(int rowLength) {
    return graph(SOURCE.replace("@", ""), rowLength);
  }

  /** With names that also sort and hash differently. */
  public static Graph renamed(int rowLength) {
    return graph(
        Pattern.compile("@(\\w+)")
            .matcher(SOURCE)
            .replaceAll(name -> MARK + (999 - name.group(1).charAt(0)) + name.group(1)),
        rowLength);
  }

  private static Graph graph(String source, int rowLength) {
    String operands =
        "float32[%1$s]; int32[%1$s]; float32[2,3] 1 2 3 4 5 6; float32[2,3] 6 5 4 3 2 1";
    return Sample.graph(source, Tensors.operands(operands.formatted(rowLength)), Attributes.NONE);
  }
}
