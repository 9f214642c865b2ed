import pytest

from gradeloop.checks.text.from_html import Rendering


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("a &amp; b<!-- c -->", "a & b"),
        ("a <name> b <B>c", "a <name> b c"),
        ("a <b c> d", "a <b c> d"),
        ("a <b > d", "a  d"),
        ("a <x y=1>b<x/>c<x />d", "a bcd"),
        ("<SPAN>a</span> <em>b</EM>", "a b"),
        ("a<br><BR>b", "a\n\nb"),
        ("<p>a</p><p>b</p>", "a\nb\n"),
        ("<p> a \n b </p>", "a b \n"),
        ("<p>a <b> b</b></p>", "a b\n"),
        ("a \n <b>b</b>", "a \n b"),
        ("<div><pre>a  <b>b  c</b></pre>d  e</div>", "a  b  c\nd e\n"),
        ("<table><tr><td>a</td><td> b</td></tr></table>", "a\tb\t\n"),
        ("<p>X<p>X <td>X</td>", "X\nX \tX\t"),
        ("<p>X<td>b</td>", "X\tb\t"),
        ("a<img src='b'>c", "a\ufffcc"),
        ("a<img hidden src='b'>c", "ac"),
        ("a<style/>b<style />c", "abc"),
        ("a<style>b</style>c", "ac"),
        ("a<span hidden x=1><b>b</b>c</span>d", "ad"),
        ("a<span style='display:none' class='preheader'>b</span>c", "abc"),
        ("<p hidden x=1>a<p>b", "b"),
        ("<div hidden x=1>a<div>b</div>c</div>d", "d"),
        ("<div><span hidden x=1>a</div>b", "b"),
        ("a</span>b<span hidden x=1>c</span></span>d", "abd"),
        ("Type `<b>a</b>` or <b>b</b>", "Type `<b>a</b>` or b"),
        ("<b>a</b> or `<b>b</b>`", "a or `<b>b</b>`"),
    ],
)
def test_the_text_is_what_a_reader_sees(source, text):
    assert Rendering(source).text == text


@pytest.mark.parametrize(
    ("source", "kind", "stretches"),
    [
        ("a<code>b</code>c<code>d</code>", "monospaced", ["b", "d"]),
        ("<pre>a<code>b</code></pre>", "monospaced", ["ab"]),
        ("<code>a<code>b</code></code>", "monospaced", ["ab"]),
        ("<b>a</b>", "monospaced", []),
        ("a<blockquote>b</blockquote>c", "blockquotes", ["b"]),
        ("<blockquote>a<blockquote>b</blockquote></blockquote>", "blockquotes", ["a\nb\n"]),
        ("<blockquote type=cite>a</blockquote>", "blockquotes", []),
        ("a<span class=gmail_quote>b<b>c</b></span>d", "earlier_mail", ["c", "bc"]),
        ("a<span class=gmail_quote>b", "earlier_mail", ["b"]),
        ("<b>a</b>", "earlier_mail", []),
    ],
)
def test_elements_that_are_not_prose_have_their_places(source, kind, stretches):
    rendering = Rendering(source)
    assert [rendering.text[start:end] for start, end in getattr(rendering, kind)] == stretches


@pytest.mark.parametrize("tag", ["<span hidden/>", "<span hidden />", "<span hidden x=1 />"])
def test_a_hidden_element_ends_with_its_parent(tag):
    assert Rendering(f"<b>a{tag}</b>c").text == "ac"


@pytest.mark.parametrize(
    ("source", "targets"),
    [
        ("<a href=\"a\">x</a><img src='b'><a href=c>x</a> src=d", ["a", "b", "c"]),
        ("<a hidden href='a'>x</a>", []),
        ("<div class=gmail_quote><a href='a'>x</a></div>", []),
    ],
)
def test_targets_are_those_that_the_reader_can_follow(source, targets):
    assert [source[start:end] for start, end in Rendering(source).targets] == targets


def test_each_piece_knows_its_source():
    source = "<p>a&amp;\n b</p>"
    rendering = Rendering(source)
    pieces = [
        (rendering.text[at : at + length], source[start:end]) for at, length, start, end in rendering.pieces
    ]
    assert pieces == [("a", "a"), ("&", "&amp;"), (" ", "\n "), ("b", "b"), ("\n", "</p>")]
