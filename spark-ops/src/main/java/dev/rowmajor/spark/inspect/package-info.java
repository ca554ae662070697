/** Asking the executors what they have, and what they would do with a query. */
@NullMarked
package dev.rowmajor.spark.inspect;

import org.jspecify.annotations.NullMarked;
