/** The commands that open an endpoint. */
@NullMarked
package io.rocecm.tools.live;

import org.jspecify.annotations.NullMarked;
