/** The command that reads a device's registers. */
@NullMarked
package io.rocecm.tools.regs;

import org.jspecify.annotations.NullMarked;
