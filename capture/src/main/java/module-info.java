import org.jspecify.annotations.NullMarked;

/**
 * Capture files: reading, writing, dissecting and explaining them.
 *
 * <p>Programs should go by codes, ids and numbers. Text for people (verdicts, messages, lines and pages) may be reworded in
 * any release, and enums may gain constants.
 */
@NullMarked
@SuppressWarnings("module") // The module named below is built after this one.
module io.rocecm.capture {
    requires io.netty.common;
    requires io.rocecm.iwarp;
    requires org.apache.commons.compress;
    requires org.apache.commons.io;
    requires transitive io.rocecm.codec;
    requires transitive io.rocecm.transport;
    requires transitive org.jspecify;

    exports io.rocecm.capture.analysis;
    exports io.rocecm.capture.analysis.report;
    exports io.rocecm.capture.decode;
    exports io.rocecm.capture.file;
    exports io.rocecm.capture.packet;
    exports io.rocecm.capture.replay;
    exports io.rocecm.capture.internal to
            io.rocecm.host;
}
