package io.rocecm.transport.sim;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** A listening Unix socket, whose file is there only until a bench has connected. One left by a crash is replaced. */
final class SocketFile {
    private static final int TYPE_BITS = 0xF000;
    private static final int TYPE_SOCKET = 0xC000;

    /** What is done while the socket listens. */
    @FunctionalInterface
    interface Use {
        boolean of(ServerSocketChannel server) throws IOException;
    }

    private SocketFile() {}

    static boolean listen(Path path, Use use) throws IOException {
        if (!Files.isDirectory(path.toAbsolutePath().resolveSibling("."))) {
            throw new NoSuchFileException(path.toString());
        }
        if (Files.exists(path, NOFOLLOW_LINKS) && !isSocket(path)) {
            throw new BindException(path + " exists, and is not a socket");
        }
        // Another rocecm would take a probe of its socket for its bench, so a lock tells of it first.
        Path lockFile = Path.of(path + ".rocecm-lock");
        try (FileChannel lock = FileChannel.open(lockFile, CREATE, WRITE, NOFOLLOW_LINKS)) {
            if (!tryLock(lock)) {
                throw new BindException("another rocecm is already using " + path);
            }
            try {
                return bindAndUse(path, use);
            } finally {
                Files.deleteIfExists(lockFile);
            }
        }
    }

    private static boolean bindAndUse(Path path, Use use) throws IOException {
        UnixDomainSocketAddress address = UnixDomainSocketAddress.of(path);
        if (Files.exists(path) && isDead(address)) {
            Files.delete(path);
        }
        try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            try {
                server.bind(address);
            } catch (SocketException e) {
                throw new IOException("cannot listen on " + path + ": " + e.getMessage(), e);
            }
            try {
                return use.of(server);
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

    private static boolean isSocket(Path path) throws IOException {
        return ((int) Files.getAttribute(path, "unix:mode", NOFOLLOW_LINKS) & TYPE_BITS) == TYPE_SOCKET;
    }

    private static boolean isDead(UnixDomainSocketAddress address) throws IOException {
        try {
            SocketChannel.open(address).close();
            return false;
        } catch (ConnectException refused) {
            return true;
        }
    }
}
