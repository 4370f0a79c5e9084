/** The commands of the test kit. */
@NullMarked
package io.rocecm.tools.testkit;

import org.jspecify.annotations.NullMarked;
