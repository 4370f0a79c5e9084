/** Lines for people and JSON for scripts, and the streams that they go to. */
@NullMarked
package io.rocecm.tools.output;

import org.jspecify.annotations.NullMarked;
