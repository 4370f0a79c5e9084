package io.rocecm.host;

import java.nio.file.Path;

/**
 * How RoCE connections outlive the process.
 *
 * @param keepOnExit whether closing the endpoint leaves them up
 */
public record StateSettings(Path journal, boolean keepOnExit) {}
