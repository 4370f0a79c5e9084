/** The demo, and the two ways to show it. */
@NullMarked
package io.rocecm.tools.demo;

import org.jspecify.annotations.NullMarked;
