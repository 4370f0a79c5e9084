package io.rocecm.transport.sim;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Lines to and from one bench. One thread uses it. Its waits end early on a condition, which {@link #wake} has it check. */
final class BenchSocket implements AutoCloseable {
    private static final int LONGEST_LINE = 1 << 18;

    private final Selector selector;
    private final ByteBuffer input = ByteBuffer.allocate(1 << 16).limit(0);
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private @Nullable SocketChannel channel;

    BenchSocket() throws IOException {
        selector = Selector.open();
    }

    void accept(ServerSocketChannel server, BooleanSupplier giveUp) throws IOException {
        server.configureBlocking(false);
        SocketChannel accepted = server.accept();
        while (accepted == null && await(server, SelectionKey.OP_ACCEPT, giveUp)) {
            accepted = server.accept();
        }
        if (accepted != null) {
            channel = accepted;
            accepted.configureBlocking(false);
        }
    }

    /** Null if it gave up first. */
    @Nullable
    String readLine(BooleanSupplier giveUp) throws IOException {
        while (true) {
            while (input.hasRemaining()) {
                byte next = input.get();
                if (next == '\n') {
                    return takeLine();
                }
                line.write(next);
            }
            if (line.size() > LONGEST_LINE) {
                throw new ProtocolException("it is longer than the limit of " + LONGEST_LINE + " bytes");
            }
            if (channel == null) {
                throw new EOFException();
            }
            if (!await(channel, SelectionKey.OP_READ, giveUp)) {
                return null;
            }
            int count = channel.read(input.clear());
            input.flip();
            if (count < 0) {
                throw new EOFException();
            }
        }
    }

    boolean isInLine() {
        return line.size() > 0;
    }

    private String takeLine() {
        String text = line.toString(UTF_8);
        line.reset();
        return text;
    }

    void write(String lines, BooleanSupplier giveUp) {
        ByteBuffer bytes = UTF_8.encode(lines);
        try {
            while (channel != null && bytes.hasRemaining()) {
                if (channel.write(bytes) == 0 && !await(channel, SelectionKey.OP_WRITE, giveUp)) {
                    return;
                }
            }
        } catch (IOException gone) {
            // Reading finds that out too, but after the bench's last lines, which may say why.
        }
    }

    /** From any thread. */
    void wake() {
        selector.wakeup();
    }

    private boolean await(SelectableChannel source, int operation, BooleanSupplier giveUp) throws IOException {
        source.register(selector, operation);
        while (!giveUp.getAsBoolean()) {
            if (selector.select(ready -> {}) > 0) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void close() throws IOException {
        try (selector) {
            if (channel != null) {
                channel.close();
            }
        }
    }
}
