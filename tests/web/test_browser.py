from browsers import faults_on


def test_the_sign_in_and_error_pages_have_no_fault_of_accessibility(browse):
    page = browse()
    page.goto("/")
    assert page.title() == "Sign in · gradeloop"
    assert faults_on(page) == []
    page = browse("Ana")
    page.goto("/no-such-page")
    assert faults_on(page) == []
