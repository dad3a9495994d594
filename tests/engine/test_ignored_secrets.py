from interlock import Session, before_write


def test_a_secret_may_be_written_only_to_an_ignored_file(project):
    project.commit({".gitignore": ".env\n"})
    session, line = Session(str(project.root), "s", "test"), "TOKEN=gh" + "p_Z8kLm2Qw9Xr4Tv7Bn1Cs5Hd3Jf6Gy0PaUeIo\n"
    assert before_write(session, {".env": line}).allowed
    assert not before_write(session, {"settings.env": line}).allowed
