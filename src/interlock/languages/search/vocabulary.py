"""What well-known names say of a value, in all the languages at once. Calls are matched in lower case."""

CONSTANT = r"_*[A-Z][A-Z0-9_]+|__\w+|length|size|sep|executable"
MODULE = r"[A-Z][a-z]\w*|os\.path|fmt|strings|html_escape|ammonia"
FROM_OUTSIDE = r"(?i)(?:request|req|process\.env)\b"
SCHEMA = r"(?i).*(?:table|table_?name|columns|cols|schema|query|sql)"
"""A name like this that the file never gives a value is a constant from another file."""
BOUND_VALUES = r"(?:values|params|replacements|bind)(?::|$)"
"""The entry of a query object that the driver binds."""

HARMLESS_MODULE = r"escape|^(?:shlex|ammonia|math|uuid)$"
HARMLESS_CALL = (
    r"(?<!un)(?<!get)(?<!get_)(?:escape|quote)|saniti[sz]e|purify|encode(?:uri|for)|urlencode|^for(?:html|java)"
    r"|placeholder|clause|^(?:clean|esc|xss|identifier|literal|dumps|stringify|format_html|include_str|make"
    r"|render_to_string|render_template|renderto\w+"
    r"|int\d*|float|bool|number|boolean|round|abs|parse(?:int|float|long)|itoa|atoi|format(?:int|float)|tofixed"
    r"|len|size|length|count|range|push|uuid\d?|randomuuid|hexdigest|getpid|now|time|isoformat|strftime|toisostring)$"
)
"""It escapes what it is given, or gives a number, an id or a date."""

CONTAINERS = ("new", "stringbuilder", "stringbuffer", "stringjoiner", "arraylist", "vec", "list", "tuple", "set")
PASSES_TEXT = (
    r"(?:s|f)print[f]?|format(?:ted)?|write(?:ln)?|substitute|join(?:ing)?|concat|append|add|replace(?:all)?"
    r"|dedent|[lr]?strip|trim\w*|(?:to_?)?(?:lower|upper)(?:case)?|encode|decode|split(?:lines)?"
    r"|str|string|text|sql|to_?string|to_owned|as_(?:str|bytes|ref)|getbytes|into|from|clone|valueof|unwrap"
    r"|of|aslist|frozenset|sorted|freeze|iter|stream|collect|keys|values|items|entries"
    r"|open|read(?:_text|_bytes|filesync)?|path|dirname|abspath|resolve|compile|(?:file|object)inputstream|xmldecoder"
)
"""Its result is made of its receiver and its arguments. What a call in none of these tables returns is unknown."""
CHOOSES = ("filter", "slice", "substring", "bindparams", "repeat")
"""Its result is made of its receiver alone."""
CONVERTS = ("rebind",)
"""Its result is made of its arguments alone."""
LOOKS_UP = ("get", "getordefault")
FILLS = {"fill": 0, "ncopies": 1, "repeat": 0}
"""Which argument it makes copies of."""

_NAME = r"([\w.]{1,100})"
_ALLOWED = r"(?:[A-Z]{2}|(?i:allow|valid|known|support|permit|whitelist|column|field|sortable))"
CHECKED = (
    rf"(?<!for )\b{_NAME}\s+(?:not\s+)?in\s+(?:[({{\[]|[\w.]{{0,40}}{_ALLOWED})"
    rf"|(?:{_ALLOWED}\w{{0,40}}|[\])]|slices)\.(?:includes|has|[cC]ontains\w*)\((?:[\w.]+, )?&?{_NAME}"
    rf"|(?:fullmatch|re\.match|[A-Z]\.match|\.test|\.matcher|MatchString|is_match)\((?:.{{0,80}}, )?&?{_NAME}\)"
    rf"|\b{_NAME}\.(?:isdigit|isalnum|isidentifier|isdecimal|matches)\(|(?:if !|ok := )\w+\[{_NAME}\]"
)
"""A test of a name against a list or a pattern. One group holds the name."""
