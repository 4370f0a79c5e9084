package io.rocecm.iwarp.tcp;

import io.rocecm.iwarp.socket.TcpSocket;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Feeds one socket, a frame at a time and no faster than it takes them. Confined to the loop. */
final class Output {
    /** Then the other connections have their turn. */
    private static final int FRAMES_IN_A_TURN = 64;

    private record Job(Iterator<byte[]> frames, Runnable onWritten) {}

    private final TcpSocket socket;
    private final Queue<Job> jobs = new ArrayDeque<>(2);
    private @Nullable ByteBuffer begun;

    Output(TcpSocket socket) {
        this.socket = socket;
    }

    void add(Iterator<byte[]> frames, Runnable onWritten) {
        jobs.add(new Job(frames, onWritten));
        if (jobs.size() == 1) {
            flush();
        }
    }

    void flush() {
        for (int turn = 0; !jobs.isEmpty(); turn++) {
            Job job = jobs.element();
            if (turn == FRAMES_IN_A_TURN || !writeOneFrame(job.frames())) {
                socket.awaitWritable();
                return;
            }
            if (!job.frames().hasNext()) {
                jobs.remove().onWritten().run();
            }
        }
    }

    /** False if the socket is full. */
    private boolean writeOneFrame(Iterator<byte[]> frames) {
        if (begun == null && frames.hasNext()) {
            begun = ByteBuffer.wrap(frames.next());
        }
        if (begun != null) {
            socket.write(begun);
            begun = begun.hasRemaining() ? begun : null;
        }
        return begun == null;
    }
}
