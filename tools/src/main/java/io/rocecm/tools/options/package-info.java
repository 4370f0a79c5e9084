/** Options that several commands take, and how their values are read. */
@NullMarked
package io.rocecm.tools.options;

import org.jspecify.annotations.NullMarked;
