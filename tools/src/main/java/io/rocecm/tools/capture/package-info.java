/** The commands that read captures. */
@NullMarked
package io.rocecm.tools.capture;

import org.jspecify.annotations.NullMarked;
