/** The daemon's command, and those that talk to it. */
@NullMarked
package io.rocecm.tools.daemon;

import org.jspecify.annotations.NullMarked;
