"""Threads, Ctrl-C, fork and the interpreter's end."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hiprun

# So that a test which fails does not hang.
LIMIT = 60
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


class Listener:
    """A `sys.stdout` that tells when the kernel has printed."""

    def __init__(self):
        self.has_heard = threading.Event()

    def write(self, text):
        self.has_heard.set()

    def flush(self):
        pass


@contextlib.contextmanager
def running_kernel(module):
    """Another thread is inside a launch until the block ends."""
    flag = hiprun.zeros(1, np.int32)
    with contextlib.redirect_stdout(Listener()) as listener, ThreadPoolExecutor() as pool:
        launch = pool.submit(module.wait_for[1, 1], flag, timeout=LIMIT)
        assert listener.has_heard.wait(LIMIT)
        try:
            yield
        finally:
            flag.copy_(1)
        assert launch.result().ok


def in_child(work):
    """The exit code of a forked child: 0 if `work` is true, and 2 if it raises our error about forking."""
    if (child := os.fork()) == 0:
        code = 1
        try:
            code = 0 if work() else 1
        except hiprun.Error as error:
            code = 2 if "forked while" in str(error) else 1
        finally:
            os._exit(code)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def doubles(module, seed=1):
    x = np.full(1 << 16, seed, np.float32)
    module.scale[256, 256](x, 2, x.size)
    return (x == 2 * seed).all()


def test_python_and_other_launches_go_on_during_a_launch(module):
    with running_kernel(module), ThreadPoolExecutor(4) as pool:
        assert all(pool.map(doubles, [module] * 8, range(8)))


def test_ctrl_c_stops_a_silent_kernel(module):
    def press():
        listener.has_heard.wait(LIMIT)
        threading.Event().wait(0.05)
        os.kill(os.getpid(), signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with contextlib.redirect_stdout(Listener()) as listener, pytest.raises(KeyboardInterrupt) as caught:
        threading.Thread(target=press).start()
        module.wait_for[1, 1](np.zeros(1, np.int32), timeout=LIMIT)
    signal.signal(signal.SIGINT, before)
    assert "the kernel was interrupted" in caught.value.__notes__[0]
    assert doubles(module)


def test_a_stdout_that_fails_stops_the_kernel(module):
    class Closed(Listener):
        def write(self, text):
            raise BrokenPipeError

    with contextlib.redirect_stdout(Closed()), pytest.raises(BrokenPipeError):
        module.chatter[4, 64]()


def test_a_forked_child_has_its_own_copy_of_the_device(module):
    kept = hiprun.array([3], np.int32)
    assert doubles(module)
    assert in_child(lambda: doubles(module) and module.number[1, 1](kept, 1) and kept.numpy()[0] == 4) == 0
    assert kept.numpy()[0] == 3


def test_a_child_forked_during_a_launch_is_told_so(module):
    with running_kernel(module):
        assert in_child(lambda: doubles(module)) == 2


def test_the_interpreter_ends_cleanly_over_a_daemons_kernel(source):
    script = """if True:
        import sys, threading, hiprun
        started = threading.Event()
        sys.stdout = type("Sink", (), {"write": lambda *_: started.set(), "flush": lambda _: None})()
        threading.Thread(target=hiprun.compile(sys.argv[1]).chatter[1, 1], daemon=True).start()
        started.wait()
    """
    ended = subprocess.run([sys.executable, "-c", script, source], capture_output=True, timeout=LIMIT, check=False)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_a_launch_keeps_nothing_alive(module):
    x = np.zeros(4, np.int32)
    references = sys.getrefcount(x)
    kept = hiprun.array(x)
    address = kept.data_ptr()
    module.copy[1, 1](x, kept, 4)
    del kept
    assert sys.getrefcount(x) == references
    assert module.number[1, 1](address, 1, check=False).fault.kind == "out_of_bounds"
