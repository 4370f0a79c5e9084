/** The {@code rocecm} command: options in, text and JSON out. It is not a library. */
@NullMarked
package io.rocecm.tools;

import org.jspecify.annotations.NullMarked;
