/** What every command shares: its context, its signals and its exit statuses. */
@NullMarked
package io.rocecm.tools.cli;

import org.jspecify.annotations.NullMarked;
