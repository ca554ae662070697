/** Walks and rebuilds Catalyst's plans and expressions. */
@NullMarked
package dev.rowmajor.spark.tree;

import org.jspecify.annotations.NullMarked;
