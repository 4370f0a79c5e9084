package io.rocecm.host.socket;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.net.BindException;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** A listening Unix socket, whose file is there only until a bench has connected. One left by a crash is replaced. */
public final class SingleUseSocket {
    /** What is done while the socket listens. */
    @FunctionalInterface
    public interface Use {
        void of(ServerSocketChannel server) throws IOException;
    }

    private SingleUseSocket() {}

    public static void listen(Path path, Use use) throws IOException {
        if (!Files.isDirectory(path.toAbsolutePath().resolveSibling("."))) {
            throw new NoSuchFileException(path.toString());
        }
        // Another rocecm would take a probe of its socket for its bench, so a lock tells of it first.
        Path lockFile = Path.of(path + ".rocecm-lock");
        try (FileChannel lock = FileChannel.open(lockFile, CREATE, WRITE, NOFOLLOW_LINKS)) {
            if (!tryLock(lock)) {
                throw new BindException("another rocecm is already using " + path);
            }
            try {
                bindAndUse(path, use);
            } finally {
                Files.deleteIfExists(lockFile);
            }
        }
    }

    private static void bindAndUse(Path path, Use use) throws IOException {
        try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            try {
                SocketFile.removeIfStale(path);
                server.bind(UnixDomainSocketAddress.of(path));
            } catch (SocketException e) {
                throw new IOException("cannot listen on " + path + ": " + e.getMessage(), e);
            }
            try {
                use.of(server);
            } finally {
                Files.deleteIfExists(path);
            }
        }
    }

    private static boolean tryLock(FileChannel file) throws IOException {
        try {
            return file.tryLock() != null;
        } catch (OverlappingFileLockException heldInThisProcess) {
            return false;
        }
    }
}
