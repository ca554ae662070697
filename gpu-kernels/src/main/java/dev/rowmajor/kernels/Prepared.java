package dev.rowmajor.kernels;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.rowmajor.kernels.cpu.CpuDevice;
import dev.rowmajor.kernels.graph.CheckedGraph;
import dev.rowmajor.kernels.graph.Graph;
import dev.rowmajor.kernels.graph.Rewrites;
import dev.rowmajor.kernels.op.Operator;
import dev.rowmajor.kernels.registry.DeviceType;
import dev.rowmajor.kernels.registry.KernelRegistry;
import dev.rowmajor.kernels.registry.Request;
import dev.rowmajor.kernels.registry.Wishes;
import dev.rowmajor.kernels.tensor.Shape;
import java.util.List;

/** What all programs for one graph share: its simplified form, and what follows for each shape. */
final class Prepared {
  /** A graph for one type of device, with a line for each plugin's kernel that it passes over. */
  record Expanded(CheckedGraph checked, String notes) {}

  private static final int MAX_REMEMBERED_SHAPES = 2048;

  final Folder folder;
  private final Catalog catalog;
  private final Graph simplified;
  private final Cache<List<Shape>, Graph> bound = remembered();
  private final Cache<List<?>, Expanded> expanded = remembered();

  Prepared(Graph original, CpuDevice cpu, Catalog catalog) {
    this.catalog = catalog;
    this.folder = new Folder(cpu, catalog);
    this.simplified = Rewrites.simplify(original, folder);
  }

  /** The simplified graph for rows of these shapes. */
  Graph bind(Graph original, List<Shape> rowShapes) {
    return bound.get(
        List.copyOf(rowShapes),
        shapes -> {
          // Checked without the rewrites, so that an error speaks of the calls that the user made.
          original.bind(shapes);
          return simplified.bind(shapes);
        });
  }

  Expanded expand(Graph graph, DeviceType<?> type, Wishes wishes) {
    return expanded.get(
        List.of(graph, type, wishes),
        absent -> {
          StringBuilder notes = new StringBuilder();
          CheckedGraph checked =
              CheckedGraph.expand(
                  graph, call -> hasOwnKernel(Request.of(call, wishes), type, notes), folder);
          return new Expanded(checked, notes.toString());
        });
  }

  /** Whether a composite call is left to the kernels that are registered for it. */
  private boolean hasOwnKernel(Request request, DeviceType<?> type, StringBuilder notes) {
    Operator operator = request.head().operator();
    // Kernels go by name, and a definition in a query may share its name with any operator.
    if (!catalog.has(operator)) {
      return false;
    }
    KernelRegistry registry = catalog.registry();
    if (registry.accepts(type, request)
        || registry.pinnedEngine(operator, request.wishes()).isPresent()) {
      return true;
    }
    for (String loser : registry.losers(type, request)) {
      notes.append("%s is compiled from its definition: %s\n".formatted(request.name(), loser));
    }
    return false;
  }

  /** The values may hold constants that were folded for their shapes alone. */
  private static <K, V> Cache<K, V> remembered() {
    return Caffeine.newBuilder().maximumSize(MAX_REMEMBERED_SHAPES).softValues().build();
  }
}
