package io.rocecm.transport.sim;

import java.io.IOException;
import java.net.ProtocolException;
import java.nio.channels.ServerSocketChannel;
import java.util.ArrayDeque;
import java.util.HexFormat;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Our side of the dialogue with a test bench, which owns the time: docs/gateware.md has the protocol. One thread uses it.
 *
 * <p>A bench that breaks the protocol or vanishes is reported once, and is absent from then on. Nothing is said to an
 * absent bench but the last line.
 */
public final class Bench {
    /** Why something failed that needed the bench. */
    public static final String ABSENT = "the simulation has ended";

    private static final int MOST_BYTES_IN_A_TURN = 64 << 20;
    /** About what the heap spends on a frame, besides its bytes. */
    private static final int FRAME_OVERHEAD_BYTES = 24;

    private final Consumer<String> onFailure;
    private final BenchSocket socket = new BenchSocket();
    private final StringBuilder unsent = new StringBuilder();

    /** Frames whose time the bench has not told yet. */
    private final Queue<byte[]> undated = new ArrayDeque<>();

    private final Queue<byte[]> arrived = new ArrayDeque<>();
    private volatile boolean absent;
    private boolean ourTurn;
    private long now;
    private long lineNumber = 1;
    private long undatedBytes;

    public Bench(Consumer<String> onFailure) throws IOException {
        this.onFailure = onFailure;
    }

    /** Waits for a bench to connect, and gives it the first turn. */
    public void accept(ServerSocketChannel server) throws IOException {
        socket.accept(server, () -> absent);
        socket.write("rocecm-sim 1\n", () -> absent);
    }

    /** Returns when the bench has ended the turn that it may have. */
    public void awaitOurTurn() {
        hearTurn(() -> false);
    }

    /** Sends the bench's design a reset, and learns how long that took. */
    public void reset() {
        awaitOurTurn();
        say("reset");
        pass(OptionalLong.of(now), () -> false);
    }

    public void write(int offset, int value) {
        say(writeLine(offset, value));
    }

    /** A register write, as a bench is told it, now or from a file. */
    public static String writeLine(int offset, int value) {
        return "write " + HexFormat.of().toHexDigits(offset) + " "
                + HexFormat.of().toHexDigits(value);
    }

    /** Empty if the bench is absent. */
    public OptionalInt read(int offset) {
        awaitOurTurn();
        say("read " + HexFormat.of().toHexDigits(offset));
        flush();
        while (!absent) {
            BenchLine line = hear(() -> false);
            if (line instanceof BenchLine.Value value) {
                return OptionalInt.of(value.bits());
            }
        }
        return OptionalInt.empty();
    }

    /** From any thread: waits for the bench no longer. */
    public void abandon() {
        absent = true;
        socket.wake();
    }

    /** The last line. It comes out of turn if the run was cut short while the bench had the turn. */
    public void end(int status, BooleanSupplier giveUp) throws IOException {
        try (socket) {
            socket.write(unsent + "end " + status + "\n", giveUp);
        }
    }

    long now() {
        return now;
    }

    boolean isAbsent() {
        return absent;
    }

    void feed(byte[] frame) {
        say("frame " + HexFormat.of().formatHex(frame));
    }

    /** The next frame that has arrived by {@link #now}. */
    byte @Nullable [] nextFrame() {
        return arrived.poll();
    }

    /** Ends our turn, if we have it, and hears the bench's. If that is given up, the next call goes on hearing it. */
    void pass(OptionalLong deadline, BooleanSupplier giveUp) {
        if (ourTurn) {
            say("wait " + (deadline.isPresent() ? Long.toString(deadline.getAsLong()) : "forever"));
            flush();
            ourTurn = false;
        }
        hearTurn(giveUp);
    }

    /** From any thread: has a wait check whether to give up. */
    public void wake() {
        socket.wake();
    }

    private void say(String line) {
        if (!absent) {
            unsent.append(line).append('\n');
        }
    }

    private void flush() {
        socket.write(unsent.toString(), () -> absent);
        unsent.setLength(0);
    }

    private void hearTurn(BooleanSupplier giveUp) {
        while (!ourTurn && !absent && !giveUp.getAsBoolean()) {
            hear(giveUp);
        }
    }

    /** Null if no good line came. */
    private @Nullable BenchLine hear(BooleanSupplier giveUp) {
        try {
            String text = socket.readLine(() -> absent || giveUp.getAsBoolean());
            if (text == null) {
                return null;
            }
            BenchLine line = BenchLine.parse(text);
            heed(line);
            lineNumber++;
            return line;
        } catch (ProtocolException e) {
            fail("line " + lineNumber + " from the bench: " + e.getMessage());
        } catch (IOException e) {
            fail("the bench has gone: it closed the socket "
                    + (lineNumber == 1 ? "before its first line" : "after line " + (lineNumber - 1)) + ", at " + now
                    + " ns" + (socket.isInLine() ? "; what followed had no line feed" : ""));
        }
        return null;
    }

    /** In our turn the bench speaks only to answer a read, during which its design may send frames too. */
    private void heed(BenchLine line) throws ProtocolException {
        if (line instanceof BenchLine.Sent sent) {
            undatedBytes += sent.frame().length + FRAME_OVERHEAD_BYTES;
            require(undatedBytes <= MOST_BYTES_IN_A_TURN, "one turn's frames exceed the limit of 64 MiB");
            undated.add(sent.frame());
        } else if (line instanceof BenchLine.Time time) {
            require(!ourTurn, "a read is answered with 'value', not with 'time'");
            require(time.nanos() >= now, "time runs backwards, from " + now + " to " + time.nanos() + " ns");
            now = time.nanos();
            arrived.addAll(undated);
            undated.clear();
            undatedBytes = 0;
            ourTurn = true;
        } else if (line instanceof BenchLine.Value) {
            require(ourTurn, "'value' came, but no register was being read");
        }
    }

    private static void require(boolean condition, String otherwise) throws ProtocolException {
        if (!condition) {
            throw new ProtocolException(otherwise);
        }
    }

    private void fail(String why) {
        absent = true;
        unsent.setLength(0);
        onFailure.accept(why);
    }
}
