"""What shops and sites write, in the web's common languages. Patterns expect lower case."""

# ruff: noqa: RUF001

import re


class Phrases:
    """Plain phrases, written with `|` between them."""

    def __init__(self, phrases: str) -> None:
        self.phrases = phrases
        self._pattern = re.compile(phrases)
        self._each = phrases.split("|")

    def count(self, text: str) -> int:
        # Looking for each is three times quicker than the pattern, which settles overlaps.
        present = [phrase for phrase in self._each if phrase in text]
        return len(self._pattern.findall(text)) if present[1:] else sum(map(text.count, present))


# Two patterns, because each then starts with a character class, which `re` scans for quickly.
_SIGN_PRICE = re.compile(r"[$€£¥￥₹₽₩₺₪₫฿₴](?: ?(\d[\d.,]*)|(?<=\d.)|(?<=[\d-] .))")
_UNIT_PRICE = re.compile(
    r"\d(?: ?(?:[円元원]|(?:usd|eur|gbp|chf|pln|sek|nok|dkk|kr|zł|kč|ft|lei|tl|руб|грн|euros?)\b)"
    r"|(?<=(?:usd|eur|gbp|chf|cad|aud|inr|rs\.) \d))"
)
PRICES = (_SIGN_PRICE, _UNIT_PRICE)
BUY = Phrases(
    "add to cart|add to basket|add to bag|add to trolley|add to shopping|buy now|buy it now"
    "|order now|pre-order|warenkorb"
    "|jetzt kaufen|au panier|acheter|al carrito|a la cesta|comprar|al carrello|acquista|ao carrinho"
    "|winkelwagen|do koszyka|do košíku|i varukorg|i kurv|sepete ekle|в корзину|купить|カートに"
    "|かごに|購入|加入购物车|加入購物車|购买|장바구니|구매"
)
BUY_LABEL = re.compile(rf"\b(?:buy|purchase|kaufen|bestellen|kopen|köp|kup)\b|{BUY.phrases}")
STOCK = Phrases(
    "in stock|out of stock|sold out|sku|quantity|qty|auf lager|lieferbar|artikelnummer|en stock"
    "|référence|agotado|disponibile|op voorraad|в наличии|在庫"
)
SORTING = Phrases("sort by|filter|sortier|trier par|ordenar|load more|view all|next page")
READ_MORE = Phrases("read more|continue reading|weiterlesen|lire la suite|leer más|続きを読む")
DISCUSSION = Phrases("reply|replies|joined|posts|thread|upvote|quote| ago|answer|member")
SALES_TALK = re.compile(r" (?:our|we|us) ")
CALL_TO_ACTION = Phrases(
    "get started|contact us|free trial|a demo|a quote|learn more|call us|book a|schedule|services"
)
DATE = re.compile(r"[12](?:9|0)\d\d(?:[-/年]\d|(?<=\d, \d{4})|(?<=\d[./]\d{4})|(?<=[a-z] \d{4}))")
SITE_MATTER = re.compile(
    r"(?:about(?: us| me| the (?:company|shop|site|team)|$| \w+$)|"
    r"contact(?:s|o|ez-nous)?(?:$| us| me| form| details| info)"
    r"|get in touch|log ?in|sign ?in"
    r"|sign ?up|register$|(?:create|my|your) (?:an )?account|privacy|terms|cookie policy|imprint"
    r"|legal notice|(?:your |shopping )*(?:cart|basket)$|checkout|our (?:story|team)|who we are"
    r"|(?:page )?not found|404|thank you|faq|careers|(?:shipping|delivery) (?:and|&) returns"
    r"|über (?:uns|mich)|kontakt|impressum|datenschutz|anmeld|agb|[àa] propos|qui sommes"
    r"|nous contacter|connexion|mentions légales|(?:sobre|acerca de) (?:nosotros|nós|mí)|acerca de$"
    r"|quiénes somos|iniciar sesión|aviso legal|política de privaci|chi siamo|contat[to]|accedi"
    r"|over ons|inloggen|o nas|om oss|о нас|о компании|контакты|вход|会社概要|私たちについて"
    r"|お問い?合わ?せ|ログイン|プライバシー|关于我们|联系我们|登录|회사 ?소개|문의|로그인)"
)
PICTURES = re.compile(
    r"galer|galler|album|photos|fotos|portfolio|bilder|галере|ギャラリー|写真|相册"
)


def count_prices(text: str) -> int:
    return len(_SIGN_PRICE.findall(text)) + len(_UNIT_PRICE.findall(text))
