package io.rocecm.capture.analysis;

import io.rocecm.capture.analysis.track.Ledger;
import io.rocecm.capture.file.CaptureFormatException;
import io.rocecm.capture.file.CaptureReader;
import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.capture.file.LinkType;
import io.rocecm.capture.match.PacketMatcher;
import io.rocecm.capture.packet.Dissector;
import io.rocecm.capture.packet.Packet;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/**
 * Explains the connections and flows in one capture, in one pass. Memory follows the connections open at once, up to fixed limits,
 * and not the capture's size. No content makes it fail. Not thread-safe: listeners run on the calling thread.
 *
 * <pre>{@code
 * try (CaptureReader reader = CaptureReader.open(path)) {
 *     Analysis analysis = new Analyzer()
 *             .onConnection(connection -> System.out.println(connection.verdict()))
 *             .analyze(reader);
 * }
 * }</pre>
 */
public final class Analyzer {
    private final Dissector dissector = new Dissector();
    private final PacketMatcher matcher = new PacketMatcher();
    private final Ledger ledger = matcher.ledger;

    private final Surroundings surroundings = new Surroundings(ledger);
    private final TapLosses tapLosses = new TapLosses(ledger);
    private IntFunction<String> tapNames = id -> "interface " + id;
    private long frames;

    private boolean finished;

    /** Starts at the beginning of a capture. */
    public Analyzer() {}

    /**
     * Adds a listener that gets each connection once: shortly after it ends, since its last messages may yet be repeated,
     * or else when the capture does. So they do not arrive in the order of their numbers.
     */
    public Analyzer onConnection(Consumer<ConnectionReport> listener) {
        ledger.addListener(listener);
        return this;
    }

    /** Adds a listener that gets each flow once: before its connection or, without a handshake, mostly at the end. */
    public Analyzer onFlow(Consumer<FlowReport> listener) {
        ledger.addFlowListener(listener);
        return this;
    }

    /** The totals of the data. They are whole once the analysis has finished. */
    public Traffic traffic() {
        return ledger.traffic();
    }

    /** Fills in {@link ConnectionReport#steps()} and keeps the flows' histories for the page, which costs time and memory. */
    public Analyzer withSteps() {
        ledger.keepSteps();
        return this;
    }

    /**
     * Takes the rest of the reader's frames and finishes. Damage after the first frame ends the capture there, with an
     * error finding. The reader is left open.
     *
     * @throws CaptureFormatException if the input is damaged before any frame
     */
    public Analysis analyze(CaptureReader reader) throws IOException {
        tapNames = reader::interfaceName;
        try {
            while (reader.next()) {
                accept(reader.frame());
            }
        } catch (CaptureFormatException e) {
            if (frames == 0) {
                throw e;
            }
            ledger.raise(
                    FindingCode.DAMAGED_CAPTURE,
                    0,
                    () -> "Nothing after frame " + frames + " can be read: " + e.getMessage() + ".");
        }
        reader.truncation().ifPresent(text -> ledger.raise(FindingCode.TRUNCATED_CAPTURE, 0, () -> text));
        reader.skippedText().ifPresent(text -> ledger.raise(FindingCode.SKIPPED_LINES, 0, () -> text));
        return finish();
    }

    /** Takes the next frame, and keeps no reference to its bytes. */
    public void accept(CapturedFrame frame) {
        requireUnfinished();
        frames++;
        Packet packet = dissector.dissect(frame);
        matcher.accept(packet);
        if (packet.isCopy() && (packet.isRdma() || matcher.iwarp.latest() != null)) {
            noteCopy(packet);
        }
        if (packet.isRdma()) {
            tapLosses.accept(packet);
        } else if (frame.linkType() == LinkType.UNSUPPORTED) {
            noteSkipped(frame);
        } else {
            surroundings.accept(packet);
        }
    }

    private void noteSkipped(CapturedFrame frame) {
        int code = frame.linkTypeCode();
        ledger.raise(
                code < 0 ? FindingCode.UNREADABLE_FRAME : FindingCode.UNSUPPORTED_LINK_TYPE,
                code,
                () -> code < 0
                        ? "Frame " + frame.number()
                                + " starts with no header that is known, and was skipped. Its bytes may be swapped."
                        : "Frames of link type " + code + " were skipped.",
                frame.number());
    }

    /** Reports the connections that have ended without waiting for repeats. Call it when a live capture goes quiet. */
    public void reportEnded() {
        matcher.reportEnded();
    }

    /** Ends the capture: reports the remaining connections and sums up. The analyzer cannot be used again. */
    public Analysis finish() {
        requireUnfinished();
        finished = true;
        matcher.finish();
        tapLosses.finish(tapNames);
        surroundings.finish(matcher.sawRdma());
        if (!matcher.sawRdma() && ledger.connections() == 0) {
            ledger.raise(
                    FindingCode.NO_RDMA_TRAFFIC,
                    0,
                    () -> "There is no RDMA traffic in the capture, so it says nothing about any connection. A "
                            + "host's own tcpdump does not see the frames of its RoCE NIC: capture on the RDMA device "
                            + "or a mirror port.");
        } else if (ledger.connections() == 0) {
            ledger.raise(
                    FindingCode.NO_CONNECTIONS,
                    0,
                    () -> "There is RDMA traffic, but no message that sets up or ends a connection.");
        }
        return ledger.sumUp(frames);
    }

    private void noteCopy(Packet packet) {
        long number = packet.frame().number();
        ledger.raise(
                FindingCode.DUPLICATE_FRAMES,
                0,
                () -> "The capture shows packets twice, as a mirror port or -i any does: frame " + number
                        + " is a copy of frame " + packet.copyOf() + ".",
                number);
    }

    private void requireUnfinished() {
        if (finished) {
            throw new IllegalStateException("the analysis has finished; use a new Analyzer for each capture");
        }
    }
}
