/** Speed measures and stress runs. Each class with a {@code main} takes its size as an argument. */
@NullMarked
package io.rocecm.benchmarks;

import org.jspecify.annotations.NullMarked;
